package logs

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/eval/trees"
)

// The parts of a blend.
const (
	PartRidge    = iota // Ridge regression on the summaries.
	PartProbe           // A linear probe: ridge regression on the summaries and the frozen encoder's pooled state.
	PartNetwork         // The fine-tuned network.
	PartBaseline        // The baseline that did best in cross-validation.
	PartCount
)

// Member is one fold's member of an outcome's ensemble, without its network's weights.
type Member struct {
	Scaling Scaling `json:"scaling"`
	// Blend is for a history that runs up to the test. Early, if set, is for one that was cut short.
	Blend
	Early *Blend `json:"early,omitempty"`
	// Gate gives the probability that a history runs up to the test. It is set if Early is.
	Gate *trees.Model `json:"gate,omitempty"`
}

// Predict returns the member's prediction, given its network's. It also returns the gate's probability that the history
// is whole, by which the two blends were weighed.
func (m Member) Predict(e Evidence, network float64) (value, whole float64) {
	value = WeightedSum(m.Mix, m.Parts(e, network))
	if m.Early == nil {
		return value, 1
	}
	whole = m.Gate.Predict(e.ForTrees())
	early := WeightedSum(m.Early.Mix, m.Early.Parts(e, network))
	return whole*value + (1-whole)*early, whole
}

// Blend mixes a network's prediction with those of simpler methods.
type Blend struct {
	Ridge Linear `json:"ridge"`
	Probe Linear `json:"probe"`
	// Baseline is nil in a model of format 1.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Mix weighs the parts. It is non-negative and sums to 1.
	Mix [PartCount]float64 `json:"mix"`
	// Limits holds each part inside the score's range, and near the scores that it was trained on.
	Limits [2]float64 `json:"limits"`
}

// Evidence is the inputs that the regressions and the trees of a blend have about one history.
type Evidence struct {
	// Summaries is from [Codebook.Summarise], followed by what [Extras.Describe] returns.
	Summaries []float64
	// Pooled is the frozen encoder's state, and Counts a [Counter]'s description. Each is empty if no part reads it.
	Pooled, Counts []float64
	// Moment is from [Extras.Moment].
	Moment []float64
}

// ForRidge returns the row that the ridge regression reads.
func (e Evidence) ForRidge() []float64 { return e.Summaries }

// ForProbe returns the row that the linear probe reads.
func (e Evidence) ForProbe() []float64 { return slices.Concat(e.Summaries, e.Pooled) }

// ForTrees returns the row that trees read.
func (e Evidence) ForTrees() []float64 { return slices.Concat(e.Summaries, e.Counts, e.Moment) }

// WithoutMoment returns the evidence as it is when the time of asking is not given.
func (e Evidence) WithoutMoment() Evidence {
	e.Summaries = slices.Clone(e.Summaries)
	e.Summaries[SummaryGap] = math.NaN()
	e.Moment = slices.Repeat([]float64{math.NaN()}, len(e.Moment))
	return e
}

// Parts returns each part's prediction.
func (b *Blend) Parts(e Evidence, network float64) [PartCount]float64 {
	parts := [PartCount]float64{
		PartRidge:   b.Ridge.Predict(e.ForRidge()),
		PartProbe:   b.Probe.Predict(e.ForProbe()),
		PartNetwork: network,
	}
	if b.Baseline != nil {
		parts[PartBaseline] = b.Baseline.Predict(e)
	}
	for i, value := range parts {
		parts[i] = Clamp(value, b.Limits[:])
	}
	return parts
}

// WeightedSum weighs the parts.
func WeightedSum(mix, parts [PartCount]float64) (y float64) {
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
	// Link, if set, turns the result into a probability.
	Link *Link `json:"link,omitempty"`
}

// Predict applies the regression.
func (l Linear) Predict(x []float64) float64 {
	y := l.Intercept
	for j, w := range l.Weights {
		if !math.IsNaN(x[j]) {
			y += w * (x[j] - l.Means[j])
		}
	}
	if l.Link != nil {
		return l.Link.Apply(y)
	}
	return y
}

func (l Linear) hasWidth(n int) bool { return len(l.Weights) == n && len(l.Means) == n }

// Link is a logistic regression on one number.
type Link struct {
	Intercept float64 `json:"intercept"`
	Slope     float64 `json:"slope"`
}

// Apply returns the probability for x.
func (l Link) Apply(x float64) float64 { return logistic.Sigmoid(l.Intercept + l.Slope*x) }

// Scaling turns a network's output into a score.
type Scaling struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
	// Logistic is set if that is a logit, and the score its probability.
	Logistic bool `json:"logistic,omitempty"`
}

// Score returns the score that an output stands for.
func (s Scaling) Score(output float64) float64 {
	score := s.Mean + s.Deviation*output
	if s.Logistic {
		return logistic.Sigmoid(score)
	}
	return score
}
