package answers

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/text/tfidf"
)

const (
	// ngramFloor keeps a level that the n-gram model never met from being ruled out.
	ngramFloor = 0.01
	// minPairs is the fewest pairs of words from which an answer's wording is judged.
	minPairs = 4
)

// Decision turns an item's evidence into a score. It is fitted on validation data.
type Decision struct {
	Weights Weights `json:"weights"`
	// The prediction is the level nearest to Mean + Slope·(expected score − Mean).
	// If Slope is zero it is the likeliest level.
	Mean  float64 `json:"mean"`
	Slope float64 `json:"stretch"`
	// An answer is reviewed if its confidence is below Threshold, or in a model of format 1 its familiarity below MinFamiliarity.
	Threshold      float64 `json:"threshold"`
	MinFamiliarity float64 `json:"familiar"`
}

// Weights multiply the network's logits, TF-IDF's log-probabilities and the logits of ridge regression
// on n-grams, which are then added. Format 1 has only the first two.
type Weights [3]float64

// Evidence is what the models say of an answer.
type Evidence struct {
	Logits []float64
	// NGrams holds log-probabilities, and Ridge logits. Each is nil without that model.
	NGrams, Ridge []float64
	// Familiarity is the share of the answer's pairs of words that training met, or 1 if that can't be told.
	Familiarity float64
}

// NewEvidence adds what an n-gram model, which may be nil, says of a text to the network's logits.
func NewEvidence(ngrams *tfidf.Model, text string, logits []float64) Evidence {
	e := Evidence{Logits: logits, Familiarity: 1}
	if ngrams == nil {
		return e
	}
	var probabilities []float64
	probabilities, e.Ridge = ngrams.Predict(text)
	for _, p := range probabilities {
		e.NGrams = append(e.NGrams, math.Log(p+ngramFloor/float64(len(logits))))
	}
	if share, pairs := ngrams.Familiarity(text); pairs >= minPairs {
		e.Familiarity = share
	}
	return e
}

// Probabilities blends the models, by the weights of a [Decision].
func (e Evidence) Probabilities(weights Weights) []float64 {
	sum := floats.ScaleTo(make([]float64, len(e.Logits)), weights[0], e.Logits)
	if e.NGrams != nil {
		floats.AddScaled(sum, weights[1], e.NGrams)
	}
	if e.Ridge != nil {
		floats.AddScaled(sum, weights[2], e.Ridge)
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

// Choice is a decision's outcome for one answer.
type Choice struct {
	// Value is the predicted score. It is that of the Level, or for a quantity is nearer to it than to any other.
	Level int
	Value float64
	// P has the probability of each level.
	P []float64
}

// Choose makes a prediction from the evidence.
func (d Decision) Choose(s Scale, e Evidence) Choice {
	c := Choice{P: e.Probabilities(d.Weights)}
	if d.Slope == 0 {
		c.Level = floats.MaxIdx(c.P)
		c.Value = s.Value(c.Level)
		return c
	}
	c.Value = d.Mean + d.Slope*(floats.Dot(c.P, s.Values)-d.Mean)
	if s.Resolution > 0 {
		c.Value = min(max(s.Resolution*math.Round(c.Value/s.Resolution), s.Values[0]), s.Values[len(s.Values)-1])
		c.Value, _ = ParseScore(FormatScore(c.Value))
	}
	c.Level = s.nearest(c.Value)
	if s.Resolution == 0 {
		c.Value = s.Values[c.Level]
	}
	return c
}
