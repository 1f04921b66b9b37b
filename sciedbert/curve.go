package sciedbert

import (
	"context"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/calibrate"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
)

// contender is a way of scoring a fold's test answers that is set beside the model.
type contender struct {
	heldout.Method
	decisions decisions
	marks     map[*answers.Item]answers.Marks
	// tested has the test answers as it reads them.
	tested []answers.Encoded
}

// contender returns one that has learned from a lesson.
func (p *plan) contender(l lesson, described heldout.Method, fitted decisions) contender {
	c := contender{Method: described, decisions: fitted, tested: l.tested}
	if p.preset().remembersMarks && described.Role != heldout.Constant {
		c.marks = l.marksOf(scoredOf(l.taught))
	}
	return c
}

// partsAlone returns a contender for each of the methods in some stacks.
func (p *plan) partsAlone(l lesson, s *calibrate.Stacks) (all []contender) {
	for k, m := range s.Methods() {
		all = append(all, p.contender(l, m.Describe(), s.Alone(k)))
	}
	return all
}

// curve returns the points of the learning curve, given the stacks that learned from the whole of a lesson.
func (t *trainer) curve(ctx context.Context, l lesson, whole *calibrate.Stacks) (curve []contender, err error) {
	if t.needs(method.Network) {
		all := method.Rung{Share: 1}.Describe(heldout.Model)
		curve = append(curve, t.contender(l, all, whole.BlendWithout(method.Network)))
	}
	for _, rung := range t.rungs() {
		fewer := l.at(rung, t.Seed)
		s, err := t.fitStacks(ctx, t.session.Cache(), fewer)
		if err != nil {
			return nil, err
		}
		curve = append(curve, t.contender(fewer, rung.Describe(heldout.Model), s.BlendWithout(0)))
		for k, m := range s.Methods() {
			if m.Baseline && !m.Constant {
				curve = append(curve, t.contender(fewer, rung.Describe(m.Name), s.Alone(k)))
			}
		}
	}
	return curve, nil
}

// rungs returns those of every fold. A point of the curve is a mean over the items, so many items need only one draw.
func (p *plan) rungs() []method.Rung {
	const enoughFits = 10
	first := p.foldPlans[0]
	labelled := first.labelled()
	rungs := method.Rungs(len(labelled) / len(first.byFamily(labelled)))
	fits := len(first.model.Items) * len(p.foldPlans)
	return lists.Filter(rungs, func(r method.Rung) bool { return r.Draw*fits < enoughFits })
}

// at returns the lesson with a rung's share of each item's labels, and with no network.
func (l lesson) at(rung method.Rung, seed uint64) lesson {
	wording := func(a taught) string { return answers.NormalizeText(a.Scored.Text) }
	kept := map[string]map[string]bool{}
	for item, own := range lists.GroupBy(l.taught, func(a taught) string { return a.Scored.Item }) {
		kept[item] = rung.Keep(method.Splitter{Seed: seed}, lists.Map(own, wording))
	}
	l.taught = lists.Filter(l.taught, func(a taught) bool { return kept[a.Scored.Item][wording(a)] })
	l.chosen = l.chosen.without(method.Network)
	return l
}

// unaided returns the model as it would be with no network, from a lesson that owes nothing to unscored work.
func (t *trainer) unaided(ctx context.Context, l lesson) (contender, error) {
	l.chosen = l.chosen.without(method.Network)
	s, err := t.fitStacks(ctx, t.session.Cache(), l)
	if err != nil {
		return contender{}, err
	}
	return t.contender(l, method.Unaided, s.BlendWithout(0)), nil
}
