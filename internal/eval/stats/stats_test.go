package stats

import (
	"slices"
	"testing"
)

func TestOrderStatistics(t *testing.T) {
	for _, c := range []struct {
		values           []float64
		median, quartile float64
	}{
		{nil, 0, 0},
		{[]float64{9, 1, 4}, 4, 1},
		{[]float64{8, 2, 1, 7, 3, 6, 4, 5}, 4.5, 2},
	} {
		if got := Median(slices.Clone(c.values)); got != c.median {
			t.Errorf("the median of %v is %v, want %v", c.values, got, c.median)
		}
		if got := Quantile(slices.Clone(c.values), 0.25); got != c.quartile {
			t.Errorf("the lower quartile of %v is %v, want %v", c.values, got, c.quartile)
		}
	}
}

func TestCommonestBreaksTiesByName(t *testing.T) {
	counts := map[string]int{"d": 2, "c": 5, "b": 2, "a": 1}
	if got := Commonest(counts, 3); !slices.Equal(got, []string{"c", "b", "d"}) {
		t.Errorf("got %v", got)
	}
}
