package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// priorStrength pulls weights towards their prior, about as hard as 50 cases would.
const priorStrength = 15

// Trial is what each part of a stack said of a case that it hadn't learned from.
type Trial[O any] struct {
	// Case is its index in the set.
	Case    int
	Label   float64
	Unit    string
	Outputs []O
}

// Weigh returns the likeliest weights, given some trials and a prior. Each unit counts once, however many trials it
// has. No weight is negative, and a part whose prior is zero gets none.
func Weigh[O any](target Target[O], trials []Trial[O], prior []float64) []float64 {
	if len(trials) == 0 {
		return slices.Clone(prior)
	}
	free := lists.Filter(stats.Indexes(len(prior)), func(i int) bool { return prior[i] > 0 })
	weightsAt := func(x []float64) []float64 {
		weights := make([]float64, len(prior))
		for k, i := range free {
			weights[i] = math.Abs(x[k])
		}
		return weights
	}
	labels := lists.Map(trials, func(t Trial[O]) float64 { return t.Label })
	units := len(lists.GroupBy(trials, func(t Trial[O]) string { return t.Unit }))
	loss := func(x []float64) float64 {
		weights := weightsAt(x)
		blended := lists.Map(trials, func(t Trial[O]) O { return target.Blend(t.Outputs, weights) })
		distance := floats.Distance(weights, prior, 2)
		return float64(units)*target.Loss(labels, blended) + priorStrength*distance*distance
	}
	start := stats.Pick(prior, free)
	loss(start) // Whatever panics does so here, and not on one of the optimiser's goroutines.
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 15}}
	result, err := optimize.Minimize(optimize.Problem{Func: loss}, start, settings, &optimize.NelderMead{})
	if err != nil {
		return slices.Clone(prior)
	}
	return weightsAt(result.X)
}
