package method

import (
	"errors"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() { scalars[YesNo{}.Kind()] = func(Interval) Scalar { return YesNo{} } }

// YesNo is a [Scalar] whose label is 1 for a yes and 0 for a no. What is predicted is the probability of a yes.
type YesNo struct{}

func (YesNo) Kind() string        { return "yes-no" }
func (YesNo) IsProbability() bool { return true }

func (YesNo) Check(label float64) error {
	if label != 0 && label != 1 {
		return errors.New("outcome yes-no takes only 1 and 0")
	}
	return nil
}

// Loss is the cross-entropy.
func (YesNo) Loss(labels, blended []float64) (mean float64) {
	for i, label := range labels {
		mean += metrics.LogLoss(label, blended[i]) / float64(len(labels))
	}
	return mean
}

// Error is the Brier score.
func (YesNo) Error(label, predicted float64) float64 { return metrics.Brier(label, predicted) }

// Limits keeps any method from being certain.
func (YesNo) Limits([]float64) Limits {
	const leastProbability = 0.001
	return Limits{leastProbability, 1 - leastProbability}
}

func (YesNo) Scaling(labels []float64) Scaling {
	return Scaling{Mean: linear.SmoothedLogit(stat.Mean(labels, nil), len(labels)), Deviation: 1, Logistic: true}
}

func (YesNo) Link(fitted, labels []float64) *linear.Link {
	return linear.FitLink(
		fitted,
		labels,
		linear.Link{Intercept: -2, Slope: 4},
		1,
	) // This is the identity near one half.
}

// Calibrate fits a logistic regression to the logits, as Platt does. Each method in a blend was calibrated on these
// same labels, so it takes some hundreds of them to show that the blend needs it again.
func (YesNo) Calibrate(heldOut []Forecast) Calibration {
	const trust = 25
	logits := lists.Map(heldOut, func(f Forecast) float64 { return linear.Logit(f.Value) })
	labels := lists.Map(heldOut, func(f Forecast) float64 { return f.Label })
	c := newCalibration(heldOut)
	c.Range = []float64{0, 1}
	c.Platt = linear.FitLink(logits, labels, linear.Link{Slope: 1}, trust)
	return c
}

func (YesNo) Estimate(c Calibration, value float64, n int) Estimate {
	return c.around(c.Platt.Apply(linear.Logit(Clamp(value, c.Range))), n)
}
