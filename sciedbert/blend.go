package sciedbert

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
)

// The weights of a blend's parts before any validation answer is seen.
var (
	labelsPrior  = answers.Weights{answers.PartNetwork: 0.6, answers.PartTFIDF: 0.4}
	scoresPrior  = answers.Weights{answers.PartNetwork: 0.45, answers.PartTFIDF: 0.15, answers.PartRidge: 0.4}
	networkPrior = answers.Weights{answers.PartNetwork: 0.9}
	ngramsPrior  = answers.Weights{answers.PartTFIDF: 1}
)

// prior returns the one that suits the model that is shipped.
func (p *plan) prior() answers.Weights {
	switch {
	case p.shipsBaseline():
		return ngramsPrior
	case p.blendsRidge():
		return scoresPrior
	case *p.Finetune.Blend:
		return labelsPrior
	}
	return networkPrior
}

// blendsRidge reports whether ridge regression on n-grams is a part of the blend. That part needs an order.
// All items share their weights at first, so either all of them have it or none does.
func (p *plan) blendsRidge() bool { return *p.Finetune.Blend && !p.shipsBaseline() && p.ordered }

// fitDecisions gives each of a fold's items its decision and its n-grams. The validation and the unscored answers must
// have their logits. It returns the items' baselines, and the model's mean agreement on the validation answers.
func (p *plan) fitDecisions(
	ctx context.Context, f foldPlan, tasks []encoderTask, validation, unscored []answers.Encoded,
) (all baselinesByItem, agreement float64, err error) {
	c := calibrator{
		items:    f.model.Items,
		unscored: map[*answers.Item][]answers.Evidence{},
		review:   p.Review.perCriterion(f.model),
		ordinal:  !p.paper(),
	}
	if c.rated, err = p.rate(ctx, f, tasks, validation); err != nil {
		return nil, 0, err
	}
	if all, c.scores, err = p.fitFamilies(ctx, f); err != nil {
		return nil, 0, err
	}
	for i, a := range f.unscored {
		it := unscored[i].Item
		c.unscored[it] = append(c.unscored[it], answers.NewEvidence(all[it].ngrams, a.Text, unscored[i].Logits))
	}

	prior := p.prior()
	shipped, agreement := c.fit(prior)
	networkAlone := c.weigh(c.rated, networkPrior)
	ngramsAlone := c.weigh(c.rated, ngramsPrior)
	for _, it := range f.model.Items {
		own := all[it]
		own.network = networkAlone[it]
		own.tfidf = ngramsAlone[it]
		all[it] = own

		it.Decision = shipped[it]
		if prior[answers.PartTFIDF] > 0 && it.Encoder != answers.NoEncoder {
			it.NGrams = own.ngrams
		}
	}
	return all, agreement, nil
}

// fitFamilies returns each item's baselines, and the spread of its human scores. The items of a family share both.
func (p *plan) fitFamilies(ctx context.Context, f foldPlan) (baselinesByItem, map[*answers.Item]spread, error) {
	labelled := f.byFamily(f.labelled())
	all := baselinesByItem{}
	spreads := map[*answers.Item]spread{}
	firstOf := map[string]*answers.Item{}
	for _, it := range f.model.Items {
		family := f.family(it.Name)
		if first, isFitted := firstOf[family]; isFitted {
			all[it] = all[first]
			spreads[it] = spreads[first]
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		own, err := p.fitBaselines(it, labelled[family])
		if err != nil {
			return nil, nil, err
		}
		firstOf[family] = it
		all[it] = own
		spreads[it] = spreadOf(valuesOf(it.Scale, labelled[family]))
	}
	return all, spreads, nil
}

// familyPart is one part, in cross-fitting, of one family's validation answers.
type familyPart struct {
	family string
	part   int
}

// rate gathers the evidence on the validation answers that nothing was fitted to. Those that stopped training are left
// out. The n-gram model that ships learns from all answers, so each part is judged by one that lacks only that part.
func (p *plan) rate(
	ctx context.Context, f foldPlan, tasks []encoderTask, validation []answers.Encoded,
) (ratedByItem, error) {
	partOf := func(a Scored) int { return int(crossFitParts * f.position(a, "calibration")) }
	members := map[familyPart][]int{}
	var order []familyPart
	for i, a := range f.validation {
		encoder := validation[i].Item.Encoder
		if encoder == answers.NoEncoder || tasks[encoder].stopsEarly && f.mayStop(a) {
			continue
		}
		key := familyPart{family: f.family(a.Item), part: partOf(a)}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], i)
	}
	trainOf := f.byFamily(f.train)
	validationOf := f.byFamily(f.validation)
	all := ratedByItem{}
	for _, key := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		otherParts := without(validationOf[key.family], func(a Scored) bool { return partOf(a) == key.part })
		anyItem := validation[members[key][0]].Item // The items of a family have the same scale.
		ngrams := p.fitNGrams(anyItem, slices.Concat(trainOf[key.family], otherParts))
		for _, i := range members[key] {
			a, it := f.validation[i], validation[i].Item
			evidence := answers.NewEvidence(ngrams, a.Text, validation[i].Logits)
			all[it] = append(all[it], rated{Evidence: evidence, human: it.Level(a.Score), part: key.part})
		}
	}
	return all, nil
}
