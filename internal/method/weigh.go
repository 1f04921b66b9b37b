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
	// Validates is that of its case. Unless it is set, a network's output says nothing.
	Validates bool
}

// Usable returns the trials that can test a blend of the members with the given weights.
func (all Members[X, O]) Usable(trials []Trial[O], weights []float64) []Trial[O] {
	if all.Weighed(weights).Needs()&Network == 0 {
		return trials
	}
	return lists.Filter(trials, func(t Trial[O]) bool { return t.Validates })
}

// Likeliest is [Weigh] for the members. If only some of the trials can test a network, the other members are first
// weighed on all of them.
func (all Members[X, O]) Likeliest(target Target[O], trials []Trial[O], prior []float64) []float64 {
	usable := all.Usable(trials, prior)
	others := all.without(Network, prior)
	if len(usable) == len(trials) || floats.Sum(others) == 0 {
		return Weigh(target, usable, prior)
	}

	refined := slices.Clone(prior)
	for i, weight := range Weigh(target, trials, others) {
		if others[i] > 0 {
			refined[i] *= weight / others[i]
		}
	}
	return Weigh(target, usable, refined)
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
