package method

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// Scalar is a target that is predicted as one number. [Bounded] makes it a [Target].
type Scalar interface {
	// Kind names it in an experiment and in a stored model.
	Kind() string
	// IsProbability reports whether it is learned by cross-entropy, and predicted with no interval.
	IsProbability() bool
	// Check refuses a label that it can't have.
	Check(label float64) error
	// Loss is that of a [Target].
	Loss(labels, blended []float64) float64
	// Error is what methods are compared by.
	Error(label, predicted float64) float64
	// Limits returns those of any method's predictions, given the labels that it learned from.
	Limits(labels []float64) Limits
	// Scaling makes a network's output of 0 stand for the mean of some labels.
	Scaling(labels []float64) Scaling
	// Link returns what turns a regression's fitted values into predictions, or nil if they are predictions already.
	Link(fitted, labels []float64) *linear.Link
	// Calibrate learns from held-out forecasts how far to trust a prediction.
	Calibrate(heldOut []Forecast) Calibration
	// Estimate calibrates a value that was predicted from n observations.
	Estimate(c Calibration, value float64, n int) Estimate
}

// Interval says what range to give around a number.
type Interval struct {
	// Level is the share of true values that should fall inside.
	Level float64
	// Range, if set, is the lowest and the highest possible value.
	Range []float64
}

// scalars makes each kind of scalar target. Each kind's own file adds it.
var scalars = map[string]func(Interval) Scalar{}

// NewScalar returns a target of the named kind.
func NewScalar(kind string, interval Interval) (Scalar, error) {
	if scalars[kind] == nil {
		return nil, fmt.Errorf("%q is not %s", kind, strings.Join(slices.Sorted(maps.Keys(scalars)), " or "))
	}
	return scalars[kind](interval), nil
}

// Bounded is a scalar target whose methods are held within limits.
type Bounded struct {
	Scalar
	Bounds Limits
}

// Blend is that of its bounds.
func (b Bounded) Blend(outputs, weights []float64) float64 { return b.Bounds.Blend(outputs, weights) }

// Limits are the lowest and the highest prediction.
type Limits [2]float64

// Blend returns the weighted mean of some predictions, each held within the limits.
func (l Limits) Blend(outputs, weights []float64) float64 {
	var total, weight float64
	for i, output := range outputs {
		total += weights[i] * Clamp(output, l[:])
		weight += weights[i]
	}
	return total / weight
}

// Clamp keeps x inside the range, if there is one.
func Clamp(x float64, limits []float64) float64 {
	if len(limits) != 2 {
		return x
	}
	return min(max(x, limits[0]), limits[1])
}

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
		return linear.Sigmoid(score)
	}
	return score
}
