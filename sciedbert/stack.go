package sciedbert

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// part is a method in an item's stack.
type part = method.Part[answers.Evidence, []float64]

// parts returns the methods that are fitted to an item. Those that the model is not to blend have no prior. The items
// share their weights at first, so a method that needs an order is left out unless all of them have one.
func (p *plan) parts(s method.Scale) []part {
	if !p.ordered {
		s.Values = nil
	}
	blends := func(m method.Info) bool {
		if p.shipsBaseline() {
			return m.Baseline
		}
		return *p.Finetune.Blend || m.Needs&method.Network != 0
	}
	parts := answers.Methods.Parts(s, func(m method.Info) bool { return m.Baseline || blends(m) })
	total := 0.0
	for i, part := range parts {
		if !blends(part.Info) {
			parts[i].Prior = 0
		}
		total += parts[i].Prior
	}
	for i := range parts {
		parts[i].Prior /= total
	}
	return parts
}

// needsNetwork reports whether one of the methods reads a network's logits.
func (p *plan) needsNetwork() bool {
	return slices.ContainsFunc(p.parts(method.Scale{}), func(p part) bool { return p.Needs&method.Network != 0 })
}

// rivals has the decision of each of an item's methods alone, by its name.
type rivals = map[string]answers.Decision

// fitDecisions gives each of a fold's items its decision. The validation and the unscored answers must have their
// logits. It returns the items' rivals, and the model's mean agreement on the validation answers.
func (p *plan) fitDecisions(
	ctx context.Context, cache store.Place, f foldPlan, tasks []encoderTask, validation, unscored []answers.Encoded,
) (all map[*answers.Item]rivals, agreement float64, err error) {
	c := calibrator{
		items:    f.model.Items,
		rated:    ratedByItem{},
		scores:   map[*answers.Item]spread{},
		unscored: map[*answers.Item][][][]float64{},
		review:   p.Review.perCriterion(f.model),
		ordinal:  p.preset().readsOrder,
	}
	members := map[*answers.Item]answers.Members{}
	for _, family := range p.familiesOf(f, tasks, validation) {
		fitted, err := p.fitFamily(ctx, cache, family, c.rated)
		if err != nil {
			return nil, 0, err
		}
		for _, it := range family.items {
			members[it] = fitted
			c.scores[it] = spreadOf(valuesOf(it.Scale, family.answers))
		}
	}
	for i, a := range f.unscored {
		it := unscored[i].Item
		evidence := answers.Evidence{Text: a.Text, Logits: unscored[i].Logits}
		c.unscored[it] = append(c.unscored[it], members[it].Outputs(evidence))
	}

	first := members[f.model.Items[0]]
	shipped, agreement := c.fit(first.Weights())
	all = map[*answers.Item]rivals{}
	for it, d := range shipped {
		it.Decision = d.of(members[it])
		all[it] = rivals{}
	}
	for k, m := range first {
		alone := make([]float64, len(first))
		alone[k] = 1
		for it, d := range c.weigh(c.rated, alone) {
			if m.Constant {
				d = decision{weights: alone}
			}
			all[it][m.Name] = d.of(members[it])
		}
	}
	return all, agreement, nil
}

// family is the items that are learned as one, with their labelled answers.
type family struct {
	items   []*answers.Item
	answers []Scored
	// set has a case for each of the answers, and itemOf the item of each.
	set    answers.Set
	itemOf []*answers.Item
}

// familiesOf gathers a fold's labelled answers. Validation answers that stopped a network's training count as trained
// on.
func (p *plan) familiesOf(f foldPlan, tasks []encoderTask, validation []answers.Encoded) (families []*family) {
	named := map[string]*family{}
	for _, it := range f.model.Items {
		name := f.family(it.Name)
		if named[name] == nil {
			named[name] = &family{set: answers.Set{Seed: p.Seed}}
			families = append(families, named[name])
		}
		named[name].items = append(named[name].items, it)
	}
	for i, a := range f.labelled() {
		it := f.model.Find(a.Item)
		c := method.Case[answers.Evidence]{
			Input:  answers.Evidence{Text: a.Text},
			Label:  float64(it.Level(a.Score)),
			Shares: p.targetOf(it, a),
			Unit:   schedule.Fingerprint(a.Item, answers.NormalizeText(a.Text)),
		}
		stoppedTraining := it.Encoder != answers.NoEncoder && tasks[it.Encoder].stopsEarly && f.mayStop(a)
		if i >= len(f.train) && len(it.Levels) > 1 && !stoppedTraining {
			c.Input.Logits = validation[i-len(f.train)].Logits
			c.Validates = 1 + int(crossFitParts*f.position(a, "calibration"))
		}
		own := named[f.family(a.Item)]
		own.answers = append(own.answers, a)
		own.set.Cases = append(own.set.Cases, c)
		own.itemOf = append(own.itemOf, it)
	}
	return families
}

// fittedFamily is what is cached of a family.
type fittedFamily struct {
	Methods answers.Packed
	Trials  []method.Trial[[]float64]
}

// fitFamily returns the family's methods, and adds their trials on its validation answers to those of its items.
func (p *plan) fitFamily(ctx context.Context, cache store.Place, f *family, into ratedByItem) (answers.Members, error) {
	scale := f.items[0].Scale // The items of a family have the same.
	stack := method.Stack[answers.Evidence, []float64]{Parts: p.parts(scale)}
	key := schedule.Fingerprint(f.set, scale, p.ordered, p.Finetune)
	fitted, err := store.Remember(cache, key, func() (fittedFamily, error) {
		trials, err := stack.Validate(ctx, f.set)
		if err != nil {
			return fittedFamily{}, err
		}
		members, err := stack.FitParts(ctx, f.set)
		return fittedFamily{Methods: answers.Pack(members), Trials: trials}, err
	})
	if err != nil {
		return nil, err
	}
	for _, trial := range fitted.Trials {
		it := f.itemOf[trial.Case]
		into[it] = append(into[it], rated{Trial: trial, part: f.set.Cases[trial.Case].Validates})
	}
	return fitted.Methods.Unpack(len(scale.Levels))
}
