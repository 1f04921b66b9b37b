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

// groupBy sorts cases into groups, and keeps their order within each.
func groupBy[Case any, Name comparable](cases []Case, nameOf func(Case) Name) map[Name][]Case {
	groups := map[Name][]Case{}
	for _, c := range cases {
		name := nameOf(c)
		groups[name] = append(groups[name], c)
	}
	return groups
}

// filter returns the cases that meet a condition.
func filter[Case any](cases []Case, condition func(Case) bool) []Case {
	var kept []Case
	for _, c := range cases {
		if condition(c) {
			kept = append(kept, c)
		}
	}
	return kept
}
