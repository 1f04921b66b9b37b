package sciedbert

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// lesson is what a fold's stacks learn from, and are tested on.
type lesson struct {
	foldPlan
	chosen methods
	// taught has the labelled answers.
	taught []taught
	// pool has the unscored answers, and tested those of the test.
	pool, tested []answers.Encoded
	// ideas is nil until they have been found. reading then identifies all that they were found from.
	ideas   map[*answers.Item]*ideas.Set
	reading string
}

// taught is a labelled answer, as methods learn from it.
type taught struct {
	Scored
	answers.Encoded
	// validates is set if no network has learned from it. isKnown is set if the frozen encoder may have.
	validates, isKnown bool
}

// decisions has one for each item.
type decisions = map[*answers.Item]answers.Decision

// stacks is the fitted methods of every item, not yet weighed.
type stacks struct {
	calibrator
	ofItem map[*answers.Item]answers.Members
}

// fitStacks fits and cross-validates the methods of each of a lesson's items.
func (p *plan) fitStacks(ctx context.Context, cache store.Place, l lesson) (stacks, error) {
	s := stacks{ofItem: map[*answers.Item]answers.Members{}}
	s.calibrator = calibrator{
		items:    l.model.Items,
		rated:    ratedByItem{},
		scores:   map[*answers.Item]spread{},
		unscored: map[*answers.Item][][][]float64{},
		review:   p.Review.perCriterion(l.model),
		ordinal:  p.preset().readsOrder,
	}
	ofFamily := lists.GroupBy(l.taught, func(a taught) string { return l.family(a.Scored.Item) })
	fitted := map[string]answers.Members{}
	for _, it := range l.model.Items {
		family := l.family(it.Name)
		own := ofFamily[family]
		if fitted[family] == nil {
			members, trials, err := p.fitFamily(ctx, cache, l, it, own)
			if err != nil {
				return s, err
			}
			fitted[family] = members
			for _, trial := range trials {
				if a := own[trial.Case]; len(it.Levels) > 1 && !a.isKnown {
					s.rated[a.Encoded.Item] = append(s.rated[a.Encoded.Item], trial)
				}
			}
		}
		s.ofItem[it] = fitted[family]
		s.scores[it] = spreadOf(it.Scale, valuesOf(it.Scale, scoredOf(own)))
	}

	s.members = s.ofItem[l.model.Items[0]]
	for _, e := range l.pool {
		if e.Item.Ordered() {
			s.unscored[e.Item] = append(s.unscored[e.Item], s.ofItem[e.Item].Outputs(e.Evidence))
		}
	}
	return s, nil
}

func scoredOf(all []taught) []Scored {
	return lists.Map(all, func(a taught) Scored { return a.Scored })
}

// fittedFamily is what is cached of the items that are learned as one.
type fittedFamily struct {
	Methods answers.Packed
	Trials  []rated
}

// fitFamily returns a family's methods, in the precision that a model saves, and their trials.
func (p *plan) fitFamily(
	ctx context.Context, cache store.Place, l lesson, it *answers.Item, own []taught,
) (answers.Members, []rated, error) {
	subject := answers.Subject{Item: it, Ideas: l.ideas[it]} // The items of a family have the same scale.
	parts := l.chosen.partsFor(subject)
	set := answers.Set{Seed: p.Seed}
	for _, a := range own {
		set.Cases = append(set.Cases, method.Case[answers.Evidence]{
			Input:     a.Evidence,
			Label:     float64(subject.Level(a.Score)),
			Shares:    p.targetOf(subject.Item, a.Scored),
			Unit:      schedule.Fingerprint(a.Scored.Item, answers.NormalizeText(a.Scored.Text)),
			Validates: a.validates,
		})
	}

	priors := lists.Map(parts, func(p part) []any { return []any{p.Name, p.Prior} })
	key := schedule.Fingerprint(set, priors, subject.Scale, subject.Best, l.reading)
	fitted, err := store.Remember(cache, key, func() (fittedFamily, error) {
		members, trials, err := method.Stack[answers.Evidence, []float64]{Parts: parts}.Try(ctx, set)
		return fittedFamily{Methods: answers.Pack(members), Trials: trials}, err
	})
	if err != nil {
		return nil, nil, err
	}
	members, err := fitted.Methods.Unpack(len(subject.Levels))
	return members, fitted.Trials, err
}

// blend returns each item's decision, with its threshold for review, and their mean agreement in cross-validation.
func (s stacks) blend() (_ decisions, agreement float64) {
	fitted, agreement := s.fit(s.members.Weights())
	return s.decisionsOf(fitted), agreement
}

// blendWithout returns decisions, with no thresholds, by the methods that don't need an input. It is nil if none is left.
func (s stacks) blendWithout(input method.Needs) decisions {
	prior := s.members.Without(input).Weights()
	if floats.Sum(prior) == 0 {
		return nil
	}
	return s.decisionsOf(s.weigh(s.rated, prior))
}

// alone returns the decisions of method k by itself.
func (s stacks) alone(k int) decisions {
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

func (s stacks) decisionsOf(fitted decisionsByItem) decisions {
	all := decisions{}
	for it, d := range fitted {
		all[it] = d.of(s.ofItem[it])
	}
	return all
}
