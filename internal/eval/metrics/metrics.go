// Package metrics measures error and agreement, with the definitions of ETS's rsmtool.
//
// A metric that is undefined for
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
func QWK(human, system []float64) float64 {
	if len(human) == 0 || len(human) != len(system) {
		return math.NaN()
	}
	humanMean := mean(human)
	systemMean := mean(system)
	var covariance, spread float64
	for i := range human {
		humanDeviation := human[i] - humanMean
		systemDeviation := system[i] - systemMean
		covariance += humanDeviation * systemDeviation
		spread += humanDeviation*humanDeviation + systemDeviation*systemDeviation
	}
	return ratio(2*covariance, spread+float64(len(human))*square(humanMean-systemMean))
}

// prmse is the proportional reduction in mean squared error for the true score (Loukina et
// al. 2020). ratings[i] holds the one or more human scores of the answer that system[i] scores.
func prmse(ratings [][]float64, system []float64) float64 {
	all := slices.Concat(ratings...)
	n := float64(len(ratings))
	total := float64(len(all))
	grandMean := mean(all)
	var within, between, squaredError, squaredCounts float64
	for i, scores := range ratings {
		count := float64(len(scores))
		rowMean := mean(scores)
		for _, score := range scores {
			within += square(score - rowMean)
		}
		between += count * square(rowMean-grandMean)
		squaredError += count * square(rowMean-system[i])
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
