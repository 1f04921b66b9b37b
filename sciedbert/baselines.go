package sciedbert

import (
	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// baselines holds the methods that an item's model is compared with.
type baselines struct {
	// network is the decision of the network alone, and tfidf that of the n-grams alone.
	network, tfidf answers.Decision
	ngrams         *tfidf.Model
	// majority is the commonest level.
	majority int
}

// baselinesByItem has the baselines of each item.
type baselinesByItem = map[*answers.Item]baselines

// fitBaselines fits an item's n-gram model and finds its commonest level.
func (p *plan) fitBaselines(it *answers.Item, labelled []Scored) (baselines, error) {
	counts := make([]float64, len(it.Levels))
	for _, a := range labelled {
		counts[it.Level(a.Score)]++
	}
	// The n-gram model is rounded to the precision that it is saved in, so that it is tested as it is shipped.
	ngrams, err := tfidf.FromVectors(p.fitNGrams(it, labelled).Vectors(), len(it.Levels))
	return baselines{ngrams: ngrams, majority: floats.MaxIdx(counts)}, err
}

func (p *plan) fitNGrams(it *answers.Item, labelled []Scored) *tfidf.Model {
	texts := make([]string, len(labelled))
	levels := make([]int, len(labelled))
	targets := make([][]float64, len(labelled))
	for i, a := range labelled {
		texts[i] = a.Text
		levels[i] = it.Level(a.Score)
		targets[i] = p.targetOf(it, a)
	}
	ngrams := tfidf.Fit(texts, levels, len(it.Levels))
	if p.blendsRidge() {
		ngrams.AddRidge(texts, targets, it.Values)
	}
	return ngrams
}

// predict scores a fold's test answers by every method.
func (f foldPlan) predict(test []answers.Encoded, all baselinesByItem) []Prediction {
	predictions := make([]Prediction, len(f.test))
	for i, a := range f.test {
		p := Prediction{Answer: a, Fold: f.name, Model: f.model.Decide(a.Answer, test[i])}
		if it := test[i].Item; it != nil {
			p.Methods = all[it].predict(f.model, a.Answer, test[i])
			p.Methods[MethodModel] = p.Model.Prediction
		}
		predictions[i] = p
	}
	return predictions
}

// predict returns the level that each baseline gives an answer.
func (b baselines) predict(m *answers.Model, a Answer, encoded answers.Encoded) map[string]string {
	// The model's own item has no n-grams unless it is a blend.
	withNGrams := encoded
	withNGrams.Item = new(*encoded.Item)
	withNGrams.Item.NGrams = b.ngrams
	return map[string]string{
		MethodNetwork:  m.DecideBy(b.network, a, encoded).Prediction,
		MethodTFIDF:    m.DecideBy(b.tfidf, a, withNGrams).Prediction,
		MethodMajority: encoded.Item.Levels[b.majority],
	}
}
