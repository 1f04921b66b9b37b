package calibrate

import (
	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// Decisions has one for each item.
type Decisions = map[*answers.Item]answers.Decision

// Stacks is the fitted methods of some items, not yet weighed. Every item has the same methods.
type Stacks struct {
	calibrator
	ofItem map[*answers.Item]answers.Members
}

// New returns stacks with no item. If ordinal is set, they predict for the highest QWK on scales that have an order.
func New(review Review, ordinal bool) *Stacks {
	s := &Stacks{ofItem: map[*answers.Item]answers.Members{}}
	s.calibrator = calibrator{
		rated:    ratedByItem{},
		scores:   map[*answers.Item]spread{},
		unscored: map[*answers.Item][][][]float64{},
		review:   review,
		ordinal:  ordinal,
	}
	return s
}

// Add takes an item's methods, and the values of the human scores that they learned from.
func (s *Stacks) Add(it *answers.Item, members answers.Members, scores []float64) {
	if len(s.items) == 0 {
		s.members = members
	}
	s.items = append(s.items, it)
	s.ofItem[it] = members
	s.scores[it] = spreadOf(it.Scale, scores)
}

// AddTrial takes what an item's methods said of a scored answer that they hadn't learned from.
func (s *Stacks) AddTrial(it *answers.Item, trial method.Trial[[]float64]) {
	s.rated[it] = append(s.rated[it], trial)
}

// AddUnscored takes an answer that has no score, to an item that has been added.
func (s *Stacks) AddUnscored(it *answers.Item, e answers.Evidence) {
	if it.Ordered() {
		s.unscored[it] = append(s.unscored[it], s.ofItem[it].Outputs(e))
	}
}

// Methods describes those of every item.
func (s *Stacks) Methods() []method.Info {
	return lists.Map(s.members, func(m method.Member[answers.Evidence, []float64]) method.Info { return m.Info })
}

// Blend returns each item's decision, with its threshold for review, and their mean agreement in cross-validation.
func (s *Stacks) Blend() (_ Decisions, agreement float64) {
	fitted, agreement := s.fit(s.members.Weights())
	return s.decisionsOf(fitted), agreement
}

// BlendWithout returns decisions, with no thresholds, by the methods that don't need an input.
// It is nil if none is left.
func (s *Stacks) BlendWithout(input method.Needs) Decisions {
	prior := s.members.Without(input).Weights()
	if floats.Sum(prior) == 0 {
		return nil
	}
	return s.decisionsOf(s.weigh(s.rated, prior))
}

// Alone returns the decisions of method k by itself.
func (s *Stacks) Alone(k int) Decisions {
	only := make([]float64, len(s.members))
	only[k] = 1
	if !s.members[k].Constant {
		return s.decisionsOf(s.weigh(s.rated, only))
	}
	unweighed := decisionsByItem{}
	for _, it := range s.items {
		unweighed[it] = decision{weights: only}
	}
	return s.decisionsOf(unweighed)
}

func (s *Stacks) decisionsOf(fitted decisionsByItem) Decisions {
	all := Decisions{}
	for it, d := range fitted {
		all[it] = d.of(s.ofItem[it])
	}
	return all
}
