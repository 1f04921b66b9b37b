package cluster

import (
	"slices"
	"testing"
)

func TestGroupsHaveEqualWeight(t *testing.T) {
	var line [][]float64
	for i := range 9 {
		line = append(line, []float64{float64(i * 4 % 9), 1})
	}
	centres := func(weights []float64, k int) (places []float64) {
		for _, g := range Divide(line, weights, k) {
			places = append(places, line[g.Central][0])
		}
		return slices.Sorted(slices.Values(places))
	}
	if got := centres(nil, 3); !slices.Equal(got, []float64{1, 4, 7}) {
		t.Errorf("three groups have the centres %v", got)
	}
	// All the weight is on the points at 0, 4 and 8.
	if got := centres([]float64{1, 1, 1, 0, 0, 0, 0, 0, 0}, 3); !slices.Equal(got, []float64{0, 4, 8}) {
		t.Errorf("weighted groups have the centres %v", got)
	}
	if got := centres(nil, 20); len(slices.Compact(got)) != 9 {
		t.Errorf("twenty groups of nine points have the centres %v", got)
	}
}
