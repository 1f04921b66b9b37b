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
	// Mean and Slope rescale the expected score, which varies less than human scores do. The prediction is the
	// level nearest to Mean + Slope·(expected score − Mean). If Slope is zero, it is the likeliest level.
	Mean  float64 `json:"mean"`
	Slope float64 `json:"stretch"`
	// MinOdds keeps rescaling from giving a level that is less than that many times as likely as the likeliest.
	MinOdds float64 `json:"min_odds,omitempty"`
	// An answer is reviewed if its confidence is below Threshold.
	Threshold float64 `json:"threshold"`
	// A model of format 1, which has no guards, also reviews an answer whose familiarity is below MinFamiliarity.
	MinFamiliarity float64 `json:"familiar"`
}

// Weights multiply the parts of a blend, which are then added up to give logits.
type Weights [PartCount]float64

// Evidence is what each part of a blend says of an answer.
type Evidence struct {
	// Logits are the network's.
	Logits []float64
	// NGrams holds TF-IDF's log-probabilities, and Ridge the ridge regression's logits. Each is nil without its model.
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
	sum := floats.ScaleTo(make([]float64, len(e.Logits)), weights[PartNetwork], e.Logits)
	if e.NGrams != nil {
		floats.AddScaled(sum, weights[PartTFIDF], e.NGrams)
	}
	if e.Ridge != nil {
		floats.AddScaled(sum, weights[PartRidge], e.Ridge)
	}
	return Softmax(sum)
}

// Softmax turns logits into probabilities.
func Softmax(logits []float64) []float64 {
	p := make([]float64, len(logits))
	total := floats.LogSumExp(logits)
	for i, x := range logits {
		p[i] = math.Exp(x - total)
	}
	return p
}

// Choice is a decision's outcome for one answer.
type Choice struct {
	// Level is the index of the predicted level.
	Level int
	// Value is the predicted score. It is the level's value, or for a quantity a number that is nearest to the level.
	Value float64
	// P has the probability of each level.
	P []float64
}

// Choose makes a prediction from the evidence.
func (d Decision) Choose(s Scale, e Evidence) Choice {
	p := e.Probabilities(d.Weights)
	if d.Slope == 0 {
		level := floats.MaxIdx(p)
		return Choice{Level: level, Value: s.Value(level), P: p}
	}
	rescaled := d.Mean + d.Slope*(floats.Dot(p, s.Values)-d.Mean)
	value := s.round(rescaled)
	level := s.nearest(value)
	if least := d.MinOdds * floats.Max(p); p[level] < least {
		level = nearestLikely(s, rescaled, p, least)
		value = s.Values[level]
	}
	return Choice{Level: level, Value: value, P: p}
}

// nearestLikely returns the level that is nearest to a number, of those whose probability is at least the given one.
func nearestLikely(s Scale, x float64, p []float64, least float64) int {
	best := floats.MaxIdx(p)
	for level, value := range s.Values {
		if p[level] >= least && math.Abs(value-x) < math.Abs(s.Values[best]-x) {
			best = level
		}
	}
	return best
}

// The parts of a blend. A model of format 1 has only the first two.
const (
	PartNetwork = iota // The fine-tuned network's logits.
	PartTFIDF          // The log-probabilities of logistic regression on TF-IDF.
	PartRidge          // The logits of ridge regression on n-grams.
	PartCount
)

// Expected returns the expected score on an ordered scale, before it is rescaled.
func (d Decision) Expected(s Scale, e Evidence) float64 {
	return floats.Dot(e.Probabilities(d.Weights), s.Values)
}
