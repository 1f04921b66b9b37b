package logs

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/trees"
)

// The parts of a blend.
const (
	PartRidge    = iota // ridge regression on the summaries
	PartProbe           // ridge regression on the summaries and the frozen encoder's pooled states
	PartNetwork         // the fine-tuned network
	PartBaseline        // the baseline that did best in cross-validation
	PartCount
)

// Member is what one fold contributes to the shipped model, besides its network's weights.
type Member struct {
	Scaling Scaling `json:"scaling"`
	Ridge   Linear  `json:"ridge"`
	Probe   Linear  `json:"probe"`
	// Baseline is nil in a model of format 1.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Mix weighs the parts. It is non-negative and sums to 1.
	Mix [PartCount]float64 `json:"mix"`
	// Limits holds each part inside the score's range, and near the scores that it was trained on.
	Limits [2]float64 `json:"limits"`
}

// Evidence is what the parts of a blend read of a history, besides the network.
type Evidence struct {
	Summaries []float64
	// Pooled is the frozen encoder's state, and Counts a [Counter]'s description. Each is empty if no part reads it.
	Pooled, Counts []float64
}

// ForTrees returns the row that trees read.
func (e Evidence) ForTrees() []float64 { return slices.Concat(e.Summaries, e.Counts) }

// Parts returns each part's prediction.
func (m Member) Parts(e Evidence, network float64) [PartCount]float64 {
	parts := [PartCount]float64{
		PartRidge:   m.Ridge.Predict(e.Summaries),
		PartProbe:   m.Probe.Predict(slices.Concat(e.Summaries, e.Pooled)),
		PartNetwork: network,
	}
	if m.Baseline != nil {
		parts[PartBaseline] = m.Baseline.Predict(e)
	}
	for i, value := range parts {
		parts[i] = Clamp(value, m.Limits[:])
	}
	return parts
}

// Mixed weighs the parts.
func Mixed(mix, parts [PartCount]float64) (y float64) {
	for i, weight := range mix {
		y += weight * parts[i]
	}
	return y
}

// Baseline is a regression on the summaries, or boosted trees on those and the counts.
type Baseline struct {
	Name   string       `json:"name"`
	Linear Linear       `json:"linear,omitzero"`
	Trees  *trees.Model `json:"trees,omitempty"`
}

// Predict applies the baseline.
func (b *Baseline) Predict(e Evidence) float64 {
	if b.Trees != nil {
		return b.Trees.Predict(e.ForTrees())
	}
	return b.Linear.Predict(e.Summaries)
}

// Linear is a fitted linear regression. An unknown input counts as its mean.
type Linear struct {
	Intercept float64   `json:"intercept"`
	Means     []float64 `json:"means"`
	Weights   []float64 `json:"weights"`
}

// Predict applies the regression.
func (l Linear) Predict(x []float64) float64 {
	y := l.Intercept
	for j, w := range l.Weights {
		if !math.IsNaN(x[j]) {
			y += w * (x[j] - l.Means[j])
		}
	}
	return y
}

// Scaling turns a network's output into a score.
type Scaling struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

// Score returns the score that an output stands for.
func (s Scaling) Score(output float64) float64 { return s.Mean + s.Deviation*output }
