package dpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/logs"
)

// calibrate fits intervals, or for a yes or no the probabilities, to held-out predictions.
func calibrate(held []Prediction, settings Interval, yesNo bool) logs.Calibration {
	c := logs.Calibration{Level: settings.Level, Range: settings.Range, Shortest: math.MaxInt}
	truth, misses := make([]float64, len(held)), make([]float64, len(held))
	for i, p := range held {
		truth[i], misses[i] = p.Score.Value, math.Abs(p.Value-p.Score.Value)
		c.Shortest = min(c.Shortest, p.Interactions)
	}
	c.Prior = stat.Mean(truth, nil)
	if yesNo {
		logits := make([]float64, len(held))
		for i, p := range held {
			logits[i] = logistic.Logit(p.Value)
		}
		c.Level, c.Range = 0, []float64{0, 1}
		c.Platt = fitLink(logits, truth, logs.Link{Slope: 1})
		return c
	}
	for i := range truth {
		truth[i] = math.Abs(truth[i] - c.Prior)
	}
	c.Spread = conformal(truth, c.Level)
	c.Base = stat.Mean(misses, nil) + 1e-9
	c.Shape = fitShape(c, held, misses)
	for i, p := range held {
		misses[i] /= c.ErrorSize(p.Value, p.Interactions)
	}
	c.Quantile = conformal(misses, c.Level)
	return c
}

// fitShape regresses the sizes of the errors on a calibration's terms, with a log link. The
// prior keeps the intervals of one width unless many students show that they should differ.
func fitShape(c logs.Calibration, held []Prediction, misses []float64) (shape [logs.ShapeTerms]float64) {
	const priorPrecision = 2
	students := map[string]bool{}
	for _, p := range held {
		students[p.Score.Student] = true
	}
	weight := float64(len(students)) / float64(len(held))
	// x has the shape, and then an intercept. The loss is that of a half-normal distribution.
	loss := func(x, gradient []float64) (total float64) {
		clear(gradient)
		for j := range shape {
			total += priorPrecision * x[j] * x[j] / 2
			gradient[j] = priorPrecision * x[j]
		}
		for i, p := range held {
			terms, logSize := c.Terms(p.Value, p.Interactions), x[len(shape)]
			for j, term := range terms {
				logSize += x[j] * term
			}
			ratio := misses[i] / c.Base / math.Exp(logSize)
			total += weight * (logSize + ratio*ratio/2)
			slope := weight * (1 - ratio*ratio)
			for j, term := range terms {
				gradient[j] += slope * term
			}
			gradient[len(shape)] += slope
		}
		return total
	}
	best := lbfgs.Minimize(loss, make([]float64, len(shape)+1), lbfgs.Settings{MaxIterations: 50, GradientThreshold: 1e-4})
	copy(shape[:], best)
	return shape
}

// fitLink fits a logistic regression of y on x, from a prior. It never turns the order around.
func fitLink(x, y []float64, prior logs.Link) *logs.Link {
	rows := make([][]logistic.Entry, len(x))
	for i := range x {
		rows[i] = []logistic.Entry{{Input: 0, Value: 1}, {Input: 1, Value: float32(prior.Intercept + prior.Slope*x[i])}}
	}
	weights := logistic.Fit(rows, y, []float64{0, 1})
	if weights[1] < 0 {
		return &logs.Link{Intercept: logistic.SmoothedLogit(stat.Mean(y, nil), len(y))}
	}
	return &logs.Link{Intercept: weights[0] + weights[1]*prior.Intercept, Slope: weights[1] * prior.Slope}
}

// conformal returns the ⌈(n+1)·level⌉-th smallest value, or the largest if there are too few.
func conformal(values []float64, level float64) float64 {
	slices.Sort(values)
	return values[min(len(values), max(1, int(math.Ceil(float64(len(values)+1)*level-1e-9))))-1]
}
