package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

const (
	resamples = 2000
	// roughResamples is enough for the bars of a plot.
	roughResamples = 200
	// maxDrawn is the most clusters in a resample. If there are more, the interval is found for maxDrawn
	// of them, and then narrowed by the square root of the ratio.
	maxDrawn = 20_000
)

// Interval is a 95% confidence interval.
type Interval struct {
	Low, High float64
	// Clusters is the number of independent units that it rests on. Zero stands for very many.
	Clusters int
}

// Freedom returns the degrees of freedom of the interval's standard error.
func (i Interval) Freedom() float64 {
	if i.Clusters == 0 {
		return math.Inf(1)
	}
	return float64(i.Clusters - 1)
}

// Critical returns the number of standard errors in each of the interval's margins.
func (i Interval) Critical() float64 {
	if i.Clusters == 0 {
		return distuv.UnitNormal.Quantile(0.975)
	}
	return distuv.StudentsT{Sigma: 1, Nu: i.Freedom()}.Quantile(0.975)
}

// Within cuts the interval to the values that its statistic can take.
func (i Interval) Within(lowest, highest float64) Interval {
	i.Low = max(i.Low, lowest)
	i.High = min(i.High, highest)
	return i
}

func (i Interval) ends() (low, high Value) { return Value(i.Low), Value(i.High) }

// Bootstrap returns a 95% interval for a statistic of some rows. It is the percentile interval, with its margins
// widened as Student's t widens the normal interval of a mean. Without that, it is too narrow for few clusters.
//
// clusters[i] names the unit, such as a student, that row i is drawn with. A row with an
// empty name is drawn alone. statistic gets each resample's row numbers, with repeats, and
// must not keep the slice. For a paired comparison, it returns the difference between two
// systems on those rows.
//
// Resamples with an undefined statistic are left out. The interval is NaN if that is most
// of them, or if there are fewer than two clusters.
func Bootstrap(clusters []string, seed uint64, statistic func(rows []int) float64) Interval {
	return bootstrap(resamples, clusters, seed, statistic)
}

// RoughBootstrap is [Bootstrap] in a tenth of the time, for an interval that decides nothing.
func RoughBootstrap(clusters []string, seed uint64, statistic func(rows []int) float64) Interval {
	return bootstrap(roughResamples, clusters, seed, statistic)
}

func bootstrap(resamples int, clusters []string, seed uint64, statistic func(rows []int) float64) Interval {
	undefined := Interval{Low: math.NaN(), High: math.NaN()}
	units := rowsByCluster(clusters)
	if len(units) < 2 {
		return undefined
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
		return undefined
	}

	n := float64(len(units))
	interval := Interval{Clusters: len(units)}
	scale := math.Sqrt(n/(n-1)) * interval.Critical() / distuv.UnitNormal.Quantile(0.975)
	estimate := statistic(slices.Concat(units...))
	middle := estimate
	if len(units) > maxDrawn {
		scale *= math.Sqrt(maxDrawn / n)
		middle = stat.Mean(values, nil)
	}
	interval.Low = estimate + scale*(stats.Quantile(values, 0.025)-middle)
	interval.High = estimate + scale*(stats.Quantile(values, 0.975)-middle)
	return interval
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
