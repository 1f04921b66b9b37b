// Package stats has the small statistics that gonum lacks, or has only for sorted values.
package stats

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Median sorts the values in place, and returns the middle one or the mean of the middle two.
// It is 0 if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Quantile sorts the values in place, and returns the lowest one that a share p of them are at or below.
// It is 0 if there are none.
func Quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}

// Commonest returns up to n names, those with the highest counts first. Names with equal counts are in sorted order.
func Commonest(counts map[string]int, n int) []string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	return names[:min(len(names), n)]
}

// Indicator is 1 if a condition holds, and otherwise 0.
func Indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Indexes returns the numbers from 0 up to n.
func Indexes(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// Pick returns the entries at some indexes, which may repeat.
func Pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

// AllBut returns the rows of every part but part k. Those are the rows that a fold of cross-validation trains on.
func AllBut(parts [][]int, k int) []int {
	return slices.Concat(slices.Delete(slices.Clone(parts), k, k+1)...)
}

// Convert returns a copy of some numbers in another type.
func Convert[To, From int | float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}
