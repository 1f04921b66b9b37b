package method

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/lbfgs"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() { scalars[Number{}.Kind()] = func(i Interval) Scalar { return Number{i} } }

// Number is a [Scalar] such as the result of a test.
type Number struct{ Interval }

func (Number) Kind() string        { return "score" }
func (Number) IsProbability() bool { return false }
func (Number) Check(float64) error { return nil }

// Loss takes the errors to be Gaussian, with their own variance.
func (Number) Loss(labels, blended []float64) float64 {
	squares := 1e-12 // This keeps the logarithm finite.
	for i, label := range labels {
		squares += (blended[i] - label) * (blended[i] - label)
	}
	return math.Log(squares/float64(len(labels))) / 2
}

// Error is the absolute one.
func (Number) Error(label, predicted float64) float64 { return math.Abs(predicted - label) }

// Limits lets a prediction pass the lowest or the highest label by a quarter of their range.
func (n Number) Limits(labels []float64) Limits {
	low := slices.Min(labels)
	high := slices.Max(labels)
	margin := (high - low) / 4
	return Limits{Clamp(low-margin, n.Range), Clamp(high+margin, n.Range)}
}

func (Number) Scaling(labels []float64) Scaling {
	mean, deviation := stat.PopMeanStdDev(labels, nil)
	return Scaling{Mean: mean, Deviation: cmp.Or(deviation, 1)}
}

func (Number) Link(_, _ []float64) *linear.Link { return nil }

// Calibrate fits a conformal interval.
func (n Number) Calibrate(heldOut []Forecast) Calibration {
	c := newCalibration(heldOut)
	c.Level = n.Level
	c.Range = n.Range
	c.Spread = conformal(lists.Map(heldOut, func(f Forecast) float64 { return n.Error(f.Label, c.Prior) }), c.Level)
	absoluteErrors := lists.Map(heldOut, func(f Forecast) float64 { return n.Error(f.Label, f.Value) })
	c.Base = stat.Mean(absoluteErrors, nil) + 1e-9
	c.Shape = fitShape(c, heldOut, absoluteErrors)
	normalised := make([]float64, len(heldOut))
	for i, f := range heldOut {
		normalised[i] = absoluteErrors[i] / c.errorSize(f.Value, f.Length)
	}
	c.Quantile = conformal(normalised, c.Level)
	return c
}

func (Number) Estimate(c Calibration, value float64, n int) Estimate {
	return c.around(Clamp(value, c.Range), n)
}

// fitShape regresses the sizes of the errors on a calibration's terms, with a log link. The
// prior keeps the intervals of one width unless many units show that they should differ.
func fitShape(c Calibration, heldOut []Forecast, absoluteErrors []float64) [shapeTerms]float64 {
	const (
		priorPrecision = 2
		intercept      = shapeTerms // The search's x has the shape, and then an intercept.
	)
	units := lists.GroupBy(heldOut, func(f Forecast) string { return f.Unit })
	weight := float64(len(units)) / float64(len(heldOut)) // With this, each unit counts about once.
	// The loss is the negative log-likelihood of a half-normal distribution.
	loss := func(x, gradient []float64) (total float64) {
		clear(gradient)
		for j := range shapeTerms {
			total += priorPrecision * x[j] * x[j] / 2
			gradient[j] = priorPrecision * x[j]
		}
		for i, p := range heldOut {
			terms := c.terms(p.Value, p.Length)
			logSize := x[intercept]
			for j, term := range terms {
				logSize += x[j] * term
			}
			ratio := absoluteErrors[i] / c.Base / math.Exp(logSize)
			total += weight * (logSize + ratio*ratio/2)
			slope := weight * (1 - ratio*ratio)
			for j, term := range terms {
				gradient[j] += slope * term
			}
			gradient[intercept] += slope
		}
		return total
	}
	start := make([]float64, shapeTerms+1)
	best := lbfgs.Minimize(loss, start, lbfgs.Settings{MaxIterations: 50, GradientThreshold: 1e-4})
	return [shapeTerms]float64(best)
}

// conformal sorts n values, and returns the ⌈(n+1)·level⌉-th smallest, or the largest if there are too few.
func conformal(values []float64, level float64) float64 {
	slices.Sort(values)
	rank := int(math.Ceil(float64(len(values)+1)*level - 1e-9))
	return values[min(max(1, rank), len(values))-1]
}
