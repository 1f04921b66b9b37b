package answers

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// ngramFloor keeps a level that the n-gram model never met from being ruled out.
	ngramFloor = 0.01
	// leastPairs is the fewest pairs of words from which an answer's wording is judged.
	leastPairs = 4
)

// Decision turns an item's evidence into a score. It is fitted on validation data.
type Decision struct {
	// Weights multiply the network's logits and the n-gram model's log-probabilities, which are then added.
	Weights [2]float64 `json:"weights"`
	// The prediction is the level nearest to Mean + Stretch·(expected score − Mean).
	// If Stretch is zero it is the likeliest level.
	Mean    float64 `json:"mean"`
	Stretch float64 `json:"stretch"`
	// An answer is reviewed if its confidence is below Threshold, or its familiarity below Familiar.
	Threshold float64 `json:"threshold"`
	Familiar  float64 `json:"familiar"`
}

// Evidence is what the two models say of an answer.
type Evidence struct {
	Logits []float64
	// NGrams holds log-probabilities. It is nil without an n-gram model.
	NGrams []float64
	// Familiarity is the share of the answer's pairs of words that training met, or 1 if that can't be told.
	Familiarity float64
}

// Evidence adds what the n-gram model says of a text to the network's logits.
func (it *Item) Evidence(text string, logits []float64) Evidence {
	e := Evidence{Logits: logits, Familiarity: 1}
	if it.NGrams == nil {
		return e
	}
	for _, p := range it.NGrams.Probabilities(text) {
		e.NGrams = append(e.NGrams, math.Log(p+ngramFloor/float64(len(logits))))
	}
	if share, pairs := it.NGrams.Familiarity(text); pairs >= leastPairs {
		e.Familiarity = share
	}
	return e
}

// Probabilities blends the two models, by the weights of a [Decision].
func (e Evidence) Probabilities(weights [2]float64) []float64 {
	sum := floats.ScaleTo(make([]float64, len(e.Logits)), weights[0], e.Logits)
	if e.NGrams != nil {
		floats.AddScaled(sum, weights[1], e.NGrams)
	}
	return Softmax(sum)
}

// Softmax turns logits into probabilities.
func Softmax(logits []float64) []float64 {
	p, total := make([]float64, len(logits)), floats.LogSumExp(logits)
	for i, x := range logits {
		p[i] = math.Exp(x - total)
	}
	return p
}

// Choose returns the predicted level, and the probability of each.
func (d Decision) Choose(s Scale, e Evidence) (level int, p []float64) {
	if p = e.Probabilities(d.Weights); d.Stretch == 0 {
		return floats.MaxIdx(p), p
	}
	return s.nearest(d.Mean + d.Stretch*(floats.Dot(p, s.Values)-d.Mean)), p
}
