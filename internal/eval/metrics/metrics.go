// Package metrics measures error and agreement, with the definitions of ETS's rsmtool.
//
// Throughout, h is a human's scores and m the machine's. A metric that is undefined for
// its input, such as kappa on a single class, is NaN.
package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// QWK is quadratic weighted kappa. It uses the scores' values, so it takes continuous scores,
// and an unused score point changes nothing. It is NaN if the slices are empty, differ in
// length, or hold one and the same score throughout.
func QWK(h, m []float64) float64 {
	if len(h) == 0 || len(h) != len(m) {
		return math.NaN()
	}
	meanH, meanM := mean(h), mean(m)
	var covariance, spread float64
	for i := range h {
		dh, dm := h[i]-meanH, m[i]-meanM
		covariance += dh * dm
		spread += dh*dh + dm*dm
	}
	return ratio(2*covariance, spread+float64(len(h))*square(meanH-meanM))
}

// prmse is the proportional reduction in mean squared error for the true score (Loukina et
// al. 2020). ratings[i] holds the one or more human scores of the answer that m[i] scores.
func prmse(ratings [][]float64, m []float64) float64 {
	all := slices.Concat(ratings...)
	n, total, grandMean := float64(len(ratings)), float64(len(all)), mean(all)
	var within, between, squaredError, squaredCounts float64
	for i, scores := range ratings {
		count, rowMean := float64(len(scores)), mean(scores)
		for _, score := range scores {
			within += square(score - rowMean)
		}
		between += count * square(rowMean-grandMean)
		squaredError += count * square(rowMean-m[i])
		squaredCounts += square(count)
	}
	errorVariance := ratio(within, total-n)
	trueVariance := ratio(between-(n-1)*errorVariance, total-squaredCounts/total)
	if trueVariance <= 0 { // the raters' noise leaves no true score to predict
		return math.NaN()
	}
	return 1 - (squaredError-n*errorVariance)/total/trueVariance
}

// mean is exact for a constant, so that its deviations are zero and not rounding error.
func mean(x []float64) float64 {
	if len(x) == 0 {
		return math.NaN()
	}
	if constant(x) {
		return x[0]
	}
	return stat.Mean(x, nil)
}

// sd is the standard deviation, dividing by N − 1.
func sd(x []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	if constant(x) {
		return 0
	}
	return stat.StdDev(x, nil)
}

func correlation(x, y []float64) float64 {
	if constant(x) || constant(y) {
		return math.NaN()
	}
	return stat.Correlation(x, y, nil)
}

func constant(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

func square(x float64) float64 { return x * x }
