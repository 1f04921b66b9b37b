package sciedbert

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// The weights of a blend's parts before any validation answer is seen.
var (
	labelsPrior  = blend{0.6, 0.4, 0}
	scoresPrior  = blend{0.45, 0.15, 0.4}
	networkPrior = blend{0.9, 0, 0}
	ngramsPrior  = blend{0, 1, 0}
)

// rival holds the methods that an item's model is compared with.
type rival struct {
	// network and baseline are the decisions of the network alone and of the n-grams alone.
	network, baseline decision
	ngrams            *tfidf.Model
	majority          int
}

// fitDecisions completes the model's items. It returns their rivals, and the mean agreement on validation data.
func (r *plan) fitDecisions(ctx context.Context, p foldPlan, tasks []task, validation, unscored []reading) (map[*item]rival, float64, error) {
	m, labelled := p.model, p.byFamily(p.labelled())
	c := calibrator{
		items: m.Items, review: r.Review.perCriterion(m), ordinal: !r.paper(),
		scores: map[*item]spread{}, unscored: map[*item][]answers.Evidence{},
	}
	var err error
	if c.rated, err = r.rate(ctx, p, tasks, validation); err != nil {
		return nil, 0, err
	}
	rivals, ofFamily, spreads := map[*item]rival{}, map[string]rival{}, map[string]spread{}
	for _, it := range m.Items {
		family := p.family(it.Name)
		if _, ok := ofFamily[family]; !ok {
			if ofFamily[family], err = r.fitBaselines(ctx, it, labelled[family]); err != nil {
				return nil, 0, err
			}
			spreads[family] = spreadOf(valuesOf(it.Scale, labelled[family]))
		}
		rivals[it], c.scores[it] = ofFamily[family], spreads[family]
	}
	for i, a := range p.unscored {
		it := unscored[i].Item
		c.unscored[it] = append(c.unscored[it], answers.NewEvidence(rivals[it].ngrams, a.Text, unscored[i].Logits))
	}

	prior := networkPrior
	if r.Finetune.Ship == shipBaseline {
		prior = ngramsPrior
	} else if *r.Finetune.Blend {
		prior = labelsPrior
	}
	if r.blendsRidge() {
		prior = scoresPrior
	}
	shipped, agreement := c.fit(prior)
	networks, baselines := c.weigh(c.rated, networkPrior), c.weigh(c.rated, ngramsPrior)
	for _, it := range m.Items {
		v := rivals[it]
		it.Decision, v.network, v.baseline = shipped[it], networks[it], baselines[it]
		rivals[it] = v
		if prior[1] > 0 && it.Encoder != noEncoder {
			it.NGrams = v.ngrams
		}
	}
	return rivals, agreement, nil
}

// fitBaselines fits an item's n-gram model, in the single precision that it is saved in, and finds its commonest level.
func (r *plan) fitBaselines(ctx context.Context, it *item, labelled []Scored) (v rival, err error) {
	if err := ctx.Err(); err != nil {
		return v, err
	}
	counts := make([]float64, len(it.Levels))
	for _, a := range labelled {
		counts[it.Level(a.Score)]++
	}
	v.majority = floats.MaxIdx(counts)
	v.ngrams, err = tfidf.FromVectors(r.fitNGrams(it, labelled).Vectors(), len(it.Levels))
	return v, err
}

// rate gathers the evidence on the validation answers that nothing was fitted to. Those that stopped training are
// left out. The n-gram model that ships learns from all answers, so each part is judged by one that lacks only that part.
func (r *plan) rate(ctx context.Context, p foldPlan, tasks []task, validation []reading) (map[*item][]rated, error) {
	type familyPart struct {
		family string
		part   int
	}
	partOf := func(a Scored) int { return int(crossFitParts * p.position(a, "calibration")) }
	train, held := p.byFamily(p.train), p.byFamily(p.validation)
	members := map[familyPart][]int{}
	var order []familyPart
	for i, a := range p.validation {
		if it := validation[i].Item; it.Encoder == noEncoder || tasks[it.Encoder].stopsEarly && p.mayStop(a) {
			continue
		}
		key := familyPart{p.family(a.Item), partOf(a)}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], i)
	}
	all := map[*item][]rated{}
	for _, key := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(slices.Clone(held[key.family]), func(a Scored) bool { return partOf(a) == key.part })
		ngrams := r.fitNGrams(validation[members[key][0]].Item, slices.Concat(train[key.family], others))
		for _, i := range members[key] {
			a, it := p.validation[i], validation[i].Item
			evidence := answers.NewEvidence(ngrams, a.Text, validation[i].Logits)
			all[it] = append(all[it], rated{Evidence: evidence, human: it.Level(a.Score), part: key.part})
		}
	}
	return all, nil
}

// blendsRidge reports whether ridge regression on n-grams is a part of the blend. All items share
// their weights at first, so they must all have that part, which needs an order.
func (r *plan) blendsRidge() bool {
	return *r.Finetune.Blend && r.Finetune.Ship != shipBaseline && r.ordered
}

func (r *plan) fitNGrams(it *item, answers []Scored) *tfidf.Model {
	texts, levels, shares := make([]string, len(answers)), make([]int, len(answers)), make([][]float64, len(answers))
	for i, a := range answers {
		texts[i], levels[i], shares[i] = a.Text, it.Level(a.Score), r.shares(it, a)
	}
	ngrams := tfidf.Fit(texts, levels, len(it.Levels))
	if r.blendsRidge() {
		ngrams.AddRidge(texts, shares, it.Values)
	}
	return ngrams
}

// predict scores a test answer by every method.
func predict(m *model, a Scored, fold string, r reading, rivals map[*item]rival) Prediction {
	p := Prediction{Answer: a, Fold: fold, Model: m.Decide(a.Answer, r)}
	if it := r.Item; it != nil {
		v := rivals[it]
		withNGrams, forBaseline := *it, r
		withNGrams.NGrams, forBaseline.Item = v.ngrams, &withNGrams
		p.Methods = map[string]string{
			"model":    p.Model.Prediction,
			"network":  m.DecideBy(v.network, a.Answer, r).Prediction,
			"tfidf":    m.DecideBy(v.baseline, a.Answer, forBaseline).Prediction,
			"majority": it.Levels[v.majority],
		}
	}
	return p
}

func answersOf(scored []Scored) []Answer {
	answers := make([]Answer, len(scored))
	for i, a := range scored {
		answers[i] = a.Answer
	}
	return answers
}
