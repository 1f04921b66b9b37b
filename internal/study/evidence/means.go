package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// meanOf averages a measure over some cases. It is NaN if there are none.
func meanOf[Case any](cases []Case, measure func(Case) float64) float64 {
	total := 0.0
	for _, c := range cases {
		total += measure(c)
	}
	return total / float64(len(cases))
}

// shareOf returns the share of some cases that meet a condition. It is NaN if there are none.
func shareOf[Case any](cases []Case, condition func(Case) bool) float64 {
	count := 0
	for _, c := range cases {
		if condition(c) {
			count++
		}
	}
	return float64(count) / float64(len(cases))
}

// meanOfDefined averages the values that aren't NaN.
func meanOfDefined(values []float64) float64 {
	return stat.Mean(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
}

// weightedMean returns a function that averages the values in some rows, which may repeat.
func weightedMean(values, weights []float64) func(rows []int) float64 {
	return func(rows []int) float64 {
		var total, weight float64
		for _, i := range rows {
			total += weights[i] * values[i]
			weight += weights[i]
		}
		return total / weight
	}
}
