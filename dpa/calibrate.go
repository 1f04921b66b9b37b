package dpa

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/logs"
)

// calibrate fits intervals, or for a yes or no the probabilities, to held-out predictions.
func calibrate(heldOut []Prediction, settings Interval, yesNo bool) logs.Calibration {
	truth := make([]float64, len(heldOut))
	shortest := math.MaxInt
	for i, p := range heldOut {
		truth[i] = p.Score.Value
		shortest = min(shortest, p.Interactions)
	}
	c := logs.Calibration{Shortest: shortest, Prior: stat.Mean(truth, nil)}
	if yesNo {
		logits := make([]float64, len(heldOut))
		for i, p := range heldOut {
			logits[i] = logistic.Logit(p.Value)
		}
		c.Range = []float64{0, 1}
		c.Platt = fitLink(logits, truth, logs.Link{Slope: 1})
		return c
	}

	errorsOfMean := make([]float64, len(heldOut))
	absoluteErrors := make([]float64, len(heldOut))
	for i, p := range heldOut {
		errorsOfMean[i] = math.Abs(truth[i] - c.Prior)
		absoluteErrors[i] = math.Abs(p.Value - truth[i])
	}
	c.Level = settings.Level
	c.Range = settings.Range
	c.Spread = conformal(errorsOfMean, c.Level)
	c.Base = stat.Mean(absoluteErrors, nil) + 1e-9
	c.Shape = fitShape(c, heldOut, absoluteErrors)
	normalised := make([]float64, len(heldOut))
	for i, p := range heldOut {
		normalised[i] = absoluteErrors[i] / c.ErrorSize(p.Value, p.Interactions)
	}
	c.Quantile = conformal(normalised, c.Level)
	return c
}

// calibrateBands calibrates each of a few bands of the histories' lengths, unless the histories are too few for
// two. A band takes from the overall calibration what to do with a history that is shorter than any.
func calibrateBands(heldOut []Prediction, settings Interval, yesNo bool, overall logs.Calibration) (bands []logs.Band) {
	const mostBands, leastInBand = 6, 250
	rest := slices.Clone(heldOut)
	slices.SortStableFunc(rest, func(a, b Prediction) int { return cmp.Compare(a.Interactions, b.Interactions) })
	least := max(leastInBand, len(rest)/mostBands)
	for len(rest) > 0 {
		size := least
		for size < len(rest) && rest[size].Interactions == rest[size-1].Interactions {
			size++
		}
		if len(rest)-size < leastInBand {
			size = len(rest)
		}
		band := logs.Band{From: rest[0].Interactions, Calibration: calibrate(rest[:size], settings, yesNo)}
		band.Shortest = overall.Shortest
		bands = append(bands, band)
		rest = rest[size:]
	}
	if len(bands) < 2 {
		return nil
	}
	return bands
}

// fitShape regresses the sizes of the errors on a calibration's terms, with a log link. The
// prior keeps the intervals of one width unless many students show that they should differ.
func fitShape(c logs.Calibration, heldOut []Prediction, absoluteErrors []float64) [logs.ShapeTerms]float64 {
	const (
		priorPrecision = 2
		intercept      = logs.ShapeTerms // The search's x has the shape, and then an intercept.
	)
	students := map[string]bool{}
	for _, p := range heldOut {
		students[p.Score.Student] = true
	}
	weight := float64(len(students)) / float64(len(heldOut)) // With this, each student counts about once.
	// The loss is the negative log-likelihood of a half-normal distribution.
	loss := func(x, gradient []float64) (total float64) {
		clear(gradient)
		for j := range logs.ShapeTerms {
			total += priorPrecision * x[j] * x[j] / 2
			gradient[j] = priorPrecision * x[j]
		}
		for i, p := range heldOut {
			terms := c.Terms(p.Value, p.Interactions)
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
	start := make([]float64, logs.ShapeTerms+1)
	best := lbfgs.Minimize(loss, start, lbfgs.Settings{MaxIterations: 50, GradientThreshold: 1e-4})
	return [logs.ShapeTerms]float64(best)
}

// fitLink fits a logistic regression of y on x, from a prior. It never reverses the order of x:
// if the slope would be negative, the link gives every x the mean of y.
func fitLink(x, y []float64, prior logs.Link) *logs.Link {
	rows := make([][]logistic.Entry, len(x))
	for i := range x {
		priorLogit := prior.Intercept + prior.Slope*x[i]
		rows[i] = []logistic.Entry{{Input: 0, Value: 1}, {Input: 1, Value: float32(priorLogit)}}
	}
	weights := logistic.Fit(rows, y, []float64{0, 1})
	shift, scale := weights[0], weights[1]
	if scale < 0 {
		return &logs.Link{Intercept: logistic.SmoothedLogit(stat.Mean(y, nil), len(y))}
	}
	return &logs.Link{Intercept: shift + scale*prior.Intercept, Slope: scale * prior.Slope}
}

// conformal sorts n values, and returns the ⌈(n+1)·level⌉-th smallest, or the largest if there are too few.
func conformal(values []float64, level float64) float64 {
	slices.Sort(values)
	rank := int(math.Ceil(float64(len(values)+1)*level - 1e-9))
	return values[min(max(1, rank), len(values))-1]
}
