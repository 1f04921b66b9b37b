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
		low, high := Bootstrap(clusters, seed, func(rows []int) float64 { return mean(stats.Pick(x, rows)) })
		return [2]float64{low, high}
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

func TestBootstrapUndefined(t *testing.T) {
	low, _ := Bootstrap([]string{"a", "a"}, 1, func([]int) float64 { return 1 })
	near(t, "one cluster", low, nan)
	_, high := Bootstrap([]string{"a", "b"}, 1, func([]int) float64 { return nan })
	near(t, "an undefined statistic", high, nan)
}
