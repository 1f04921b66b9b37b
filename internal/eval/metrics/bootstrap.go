package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

const (
	resamples = 2000
	// maxDrawn is the most clusters in a resample. If there are more, the interval is found for maxDrawn
	// of them, and then narrowed by the square root of the ratio.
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
	units := rowsByCluster(clusters)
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
	low = stats.Quantile(values, 0.025)
	high = stats.Quantile(values, 0.975)
	if len(units) <= maxDrawn {
		return low, high
	}
	estimate := statistic(slices.Concat(units...))
	middle := stat.Mean(values, nil)
	narrowing := math.Sqrt(maxDrawn / float64(len(units)))
	return estimate + narrowing*(low-middle), estimate + narrowing*(high-middle)
}

// rowsByCluster lists the rows of each cluster, in order of appearance. A row with no name is a cluster by itself.
func rowsByCluster(clusters []string) (units [][]int) {
	index := map[string]int{}
	for row, name := range clusters {
		if _, seen := index[name]; !seen || name == "" {
			index[name] = len(units)
			units = append(units, nil)
		}
		units[index[name]] = append(units[index[name]], row)
	}
	return units
}
