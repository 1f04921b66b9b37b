package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	resamples = 2000
	// maxDrawn units make a resample. With more, the interval is found for so many and then narrowed by the square root of the ratio.
	maxDrawn = 20_000
)

// Bootstrap returns a 95% percentile interval for a statistic of some rows.
//
// clusters[i] names the unit, such as a student, that row i is drawn with. A row with an
// empty name is drawn alone. statistic gets each resample's row numbers, with repeats, and
// must not keep the slice. For a paired comparison, it returns the difference between two
// systems on those rows.
//
// Resamples with an undefined statistic are left out. The interval is NaN if that is most
// of them, or if there are fewer than two clusters.
func Bootstrap(clusters []string, seed uint64, statistic func(rows []int) float64) (low, high float64) {
	var units [][]int
	index := map[string]int{}
	for row, name := range clusters {
		i, seen := index[name]
		if !seen || name == "" {
			i, index[name] = len(units), len(units)
			units = append(units, nil)
		}
		units[i] = append(units[i], row)
	}
	if len(units) < 2 {
		return math.NaN(), math.NaN()
	}
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Resampling must be repeatable.
	var rows []int
	var values []float64
	for range resamples {
		rows = rows[:0]
		for range min(len(units), maxDrawn) {
			rows = append(rows, units[random.IntN(len(units))]...)
		}
		if v := statistic(rows); Value(v).Defined() {
			values = append(values, v)
		}
	}
	if len(values) < resamples/2 {
		return math.NaN(), math.NaN()
	}
	slices.Sort(values)
	low, high = stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)
	if len(units) > maxDrawn {
		whole, middle := statistic(slices.Concat(units...)), stat.Mean(values, nil)
		narrowing := math.Sqrt(maxDrawn / float64(len(units)))
		low, high = whole+narrowing*(low-middle), whole+narrowing*(high-middle)
	}
	return low, high
}
