package sciedbert

import (
	"context"
	"math"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/calibrate"
	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// lesson is what a fold's *calibrate.Stacks learn from, and are tested on.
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
type decisions = calibrate.Decisions

// fitStacks fits and cross-validates the methods of each of a lesson's items.
func (p *plan) fitStacks(ctx context.Context, cache store.Place, l lesson) (*calibrate.Stacks, error) {
	s := calibrate.New(p.Review.perCriterion(l.model), p.preset().readsOrder)
	ofFamily := lists.GroupBy(l.taught, func(a taught) string { return l.family(a.Scored.Item) })
	fitted := map[string]answers.Members{}
	for _, it := range l.model.Items {
		family := l.family(it.Name)
		own := ofFamily[family]
		if fitted[family] == nil {
			members, trials, err := p.fitFamily(ctx, cache, l, it, own)
			if err != nil {
				return nil, err
			}
			fitted[family] = members
			for _, trial := range trials {
				if a := own[trial.Case]; len(it.Levels) > 1 && !a.isKnown {
					s.AddTrial(a.Encoded.Item, trial)
				}
			}
		}
		s.Add(it, fitted[family], valuesOf(it.Scale, scoredOf(own)))
	}
	for _, e := range l.pool {
		s.AddUnscored(e.Item, e.Evidence)
	}
	return s, nil
}

func scoredOf(all []taught) []Scored {
	return lists.Map(all, func(a taught) Scored { return a.Scored })
}

// fittedFamily is what is cached of the items that are learned as one.
type fittedFamily struct {
	Methods answers.Packed
	Trials  []method.Trial[[]float64]
}

// fitFamily returns a family's methods, in the precision that a model saves, and their trials.
func (p *plan) fitFamily(
	ctx context.Context, cache store.Place, l lesson, it *answers.Item, own []taught,
) (answers.Members, []method.Trial[[]float64], error) {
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

// perCriterion divides the share of reviews among the criteria of a rubric, since any of them sends the whole answer.
func (r Review) perCriterion(m *answers.Model) calibrate.Review {
	questions := map[string]bool{}
	for _, it := range m.Items {
		questions[it.QuestionName()] = true
	}
	r.Share = 1 - math.Pow(1-r.Share, float64(len(questions))/float64(len(m.Items)))
	return calibrate.Review(r)
}
