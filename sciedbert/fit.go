package sciedbert

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// The weights of the network and the n-gram model before any validation answer is seen.
var (
	blendPrior   = [2]float64{0.6, 0.4}
	networkPrior = [2]float64{0.9, 0}
)

// rival holds the methods that an item's model is compared with.
type rival struct {
	network  decision
	ngrams   *tfidf.Model
	majority int
}

// fitDecisions completes the model's items. It returns their rivals, and the mean agreement on validation data.
func (r *plan) fitDecisions(ctx context.Context, p foldPlan, validation []reading) (map[*item]rival, float64, error) {
	m, training, labelled := p.model, byItem(p.train), byItem(p.labelled())
	c := calibrator{items: m.Items, rated: map[*item][]rated{}, means: map[*item]float64{}, review: r.Review, ordinal: !r.paper()}
	rivals, prior := map[*item]rival{}, networkPrior
	for _, it := range m.Items {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		// The blend is weighed with an n-gram model that hasn't seen the validation answers, and ships with one that has.
		if *r.Finetune.Blend && it.Encoder != noEncoder {
			it.NGrams, prior = fitNGrams(it, training[it.Name]), blendPrior
		}
		counts := make([]float64, len(it.Levels))
		for _, a := range labelled[it.Name] {
			counts[it.Level(a.Score)]++
		}
		rivals[it] = rival{ngrams: fitNGrams(it, labelled[it.Name]), majority: floats.MaxIdx(counts)}
		c.means[it] = stat.Mean(valuesOf(it.Scale, labelled[it.Name]), nil)
	}
	for i, a := range p.validation {
		if it := validation[i].Item; it.Encoder != noEncoder {
			c.rated[it] = append(c.rated[it], rated{it.Evidence(a.Text, validation[i].Logits), it.Level(a.Score)})
		}
	}

	blended, alone := c.fit(prior), c.fit(networkPrior)
	var agreements []float64
	for _, it := range m.Items {
		v := rivals[it]
		it.Decision, v.network = blended[it], alone[it]
		rivals[it] = v
		if agreement := agreementOf(it, it.Decision, c.rated[it]); !math.IsNaN(agreement) {
			agreements = append(agreements, agreement)
		}
		if it.NGrams != nil {
			var err error // the model is tested as it is saved, in single precision
			if it.NGrams, err = tfidf.FromVectors(v.ngrams.Vectors(), len(it.Levels)); err != nil {
				return nil, 0, err
			}
		}
	}
	return rivals, floats.Sum(agreements) / float64(max(1, len(agreements))), nil
}

func fitNGrams(it *item, answers []Scored) *tfidf.Model {
	texts, levels := make([]string, len(answers)), make([]int, len(answers))
	for i, a := range answers {
		texts[i], levels[i] = a.Text, it.Level(a.Score)
	}
	return tfidf.Fit(texts, levels, len(it.Levels))
}

// predict scores a test answer by every method.
func predict(m *model, a Scored, fold string, r reading, rivals map[*item]rival) Prediction {
	p := Prediction{Answer: a, Fold: fold, Model: m.Judge(a.Answer, r)}
	if it := r.Item; it != nil {
		v := rivals[it]
		p.Methods = map[string]string{
			"model": p.Model.Prediction, "network": m.JudgeBy(v.network, a.Answer, r).Prediction,
			"tfidf": it.Levels[floats.MaxIdx(v.ngrams.Probabilities(a.Text))], "majority": it.Levels[v.majority],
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
