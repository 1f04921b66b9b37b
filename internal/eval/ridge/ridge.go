// Package ridge learns scores from many features and few answers, by ridge regression.
// On an ordered scale it fits one number and not each level, so every answer teaches it about all levels.
package ridge

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// penalty is the weight of the L2 term, as a share of the mean squared distance of a row from the mean row.
const penalty = 0.7

// Entry is one non-zero of a sparse row.
type Entry struct {
	Feature int
	Value   float64
}

// Line is a linear function of a row.
type Line struct {
	Intercept float64
	Weights   []float64
}

// At returns the line's value for a row.
func (l Line) At(row []Entry) float64 {
	total := l.Intercept
	for _, e := range row {
		total += e.Value * l.Weights[e.Feature]
	}
	return total
}

// fitLine minimises the squared error plus the penalty. The intercept is free.
func fitLine(rows [][]Entry, features int, targets []float64) Line {
	mean, spread := describe(rows, features)
	meanTarget := floats.Sum(targets) / float64(len(rows))
	line := func(weights []float64) Line { return Line{meanTarget - floats.Dot(mean, weights), weights} }
	start := make([]float64, features)
	if spread < 1e-9 { // the rows are all alike
		return line(start)
	}
	loss := func(weights, gradient []float64) float64 {
		l, total := line(weights), penalty*spread*floats.Dot(weights, weights)
		floats.ScaleTo(gradient, penalty*spread, weights)
		// The misses add up to zero, so the intercept adds nothing to the gradient.
		for i, row := range rows {
			miss := l.At(row) - targets[i]
			total += miss * miss
			for _, e := range row {
				gradient[e.Feature] += miss * e.Value
			}
		}
		return total / 2
	}
	return line(Minimize(loss, start, optimize.Settings{
		MajorIterations: 100, Converger: &optimize.FunctionConverge{Relative: 1e-4, Iterations: 3},
	}))
}

// describe returns the mean row, and the mean squared distance from it.
func describe(rows [][]Entry, features int) (mean []float64, spread float64) {
	mean, n := make([]float64, features), float64(len(rows))
	for _, row := range rows {
		for _, e := range row {
			mean[e.Feature] += e.Value / n
			spread += e.Value * e.Value / n
		}
	}
	return mean, spread - floats.Dot(mean, mean)
}

// Minimize runs L-BFGS on a smooth, convex loss that also writes its gradient.
func Minimize(loss func(x, gradient []float64) float64, start []float64, settings optimize.Settings) []float64 {
	// The optimiser asks for the value and then the gradient at each point; one pass gives both.
	var at []float64
	var value float64
	gradient := make([]float64, len(start))
	evaluate := func(x []float64) float64 {
		if !floats.Equal(at, x) {
			at = append(at[:0], x...)
			value = loss(x, gradient)
		}
		return value
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(out, x []float64) {
		evaluate(x)
		copy(out, gradient)
	}}
	// A line search fails only at the optimum, which is still returned.
	// The optimiser talks with its own goroutines at every step. That is slow from a goroutine
	// which is locked to its thread, as training's is, so it gets a new one.
	var result *optimize.Result
	var search sync.WaitGroup
	search.Go(func() { result, _ = optimize.Minimize(problem, start, &settings, &optimize.LBFGS{Store: 8}) })
	search.Wait()
	if result == nil {
		return start
	}
	return result.X
}
