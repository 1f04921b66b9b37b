package metrics

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

func TestBootstrapMatchesTheNormalInterval(t *testing.T) {
	const students = 400
	random := rand.New(rand.NewPCG(1, 2))
	var values, repeated []float64
	var clusters []string
	for i := range students {
		x := random.NormFloat64()
		values = append(values, x)
		for range 5 { // copies of a student's row add no information
			repeated = append(repeated, x)
			clusters = append(clusters, strconv.Itoa(i))
		}
	}
	interval := func(x []float64, clusters []string, seed uint64) [2]float64 {
		got := Bootstrap(clusters, seed, func(rows []int) float64 { return mean(stats.Pick(x, rows)) })
		return [2]float64{got.Low, got.High}
	}
	centre := mean(values)
	margin := 1.96 * sd(values) / math.Sqrt(students)
	clustered := interval(repeated, clusters, 7)
	for _, got := range [][2]float64{interval(values, make([]string, students), 7), clustered} {
		if !(math.Abs(got[0]-(centre-margin)) < margin/10 && math.Abs(got[1]-(centre+margin)) < margin/10) {
			t.Errorf("got %v, want about %v ± %v", got, centre, margin)
		}
	}
	if clustered != interval(repeated, clusters, 7) || clustered == interval(repeated, clusters, 8) {
		t.Error("the interval must depend on the seed, and on nothing else")
	}
}

// The plain percentile interval misses the mean of normal values on 15% of samples of 5, and on 7% of samples of 20.
func TestBootstrapCoversTheTruthWithFewClusters(t *testing.T) {
	const samples = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{5, 20} {
		values := make([]float64, n)
		missed := 0.0
		for range samples {
			for i := range values {
				values[i] = random.NormFloat64()
			}
			got := Bootstrap(make([]string, n), 1, func(rows []int) float64 { return mean(stats.Pick(values, rows)) })
			missed += stats.Indicator(got.Low > 0 || got.High < 0) / samples
		}
		if math.Abs(missed-0.05) > 0.015 {
			t.Errorf("with %d values, the interval missed the mean on %.1f%% of samples", n, 100*missed)
		}
	}
}

func TestBootstrapUndefined(t *testing.T) {
	near(t, "one cluster", Bootstrap([]string{"a", "a"}, 1, func([]int) float64 { return 1 }).Low, nan)
	near(t, "an undefined statistic", Bootstrap([]string{"a", "b"}, 1, func([]int) float64 { return nan }).High, nan)
}

func TestAnIntervalOfQWKStopsAtOne(t *testing.T) {
	a := agree(t, []float64{0, 1, 2, 2, 1, 1}, Options{Interval: true}, []float64{0, 1, 2, 2, 1, 0})
	near(t, "the upper end", a.QWKHigh, 1)
}
