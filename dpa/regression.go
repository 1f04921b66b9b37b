package dpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/panics"
)

// regression holds the normal equations of standardised inputs, to be solved for any penalties.
type regression struct {
	// summaries is the number of inputs that come before the pooled states.
	summaries     int
	intercept     float64
	means, scales []float64
	gram          mat.SymDense
	moments       mat.VecDense
}

// newRegression standardises the inputs. An unknown one counts as its mean, and a constant one is left out.
func newRegression(x [][]float64, y []float64, summaries int) *regression {
	width := len(x[0])
	r := &regression{
		summaries: summaries,
		intercept: stat.Mean(y, nil),
		means:     make([]float64, width),
		scales:    make([]float64, width),
	}
	standardised := mat.NewDense(width, len(x), nil)
	for j := range width {
		var known []float64
		for _, row := range x {
			if !math.IsNaN(row[j]) {
				known = append(known, row[j])
			}
		}
		if len(known) < 2 {
			continue
		}
		mean, deviation := stat.PopMeanStdDev(known, nil)
		r.means[j] = mean
		if deviation > 1e-6 {
			r.scales[j] = 1 / deviation
		}
		for i, row := range x {
			if !math.IsNaN(row[j]) {
				standardised.Set(j, i, (row[j]-mean)*r.scales[j])
			}
		}
	}
	centred := mat.NewVecDense(len(y), nil)
	for i := range y {
		centred.SetVec(i, y[i]-r.intercept)
	}
	r.gram.SymOuterK(1, standardised)
	r.moments.MulVec(standardised, centred)
	return r
}

// penalties are the L2 penalties on the weights of the summaries, and on those of the pooled state after them.
type penalties struct{ summaries, pooled float64 }

// penalty returns the penalty on input j. Percent correct and ability have little, so with few labels
// a regression falls back on those two rather than on the mean.
func (r *regression) penalty(p penalties, j int) float64 {
	switch {
	case j == logs.SummaryCorrect || j == logs.SummaryAbility:
		return min(p.summaries, 1)
	case j < r.summaries:
		return p.summaries
	}
	return p.pooled
}

// leastSquares is only enough penalty to settle inputs that repeat each other.
var leastSquares = penalties{summaries: 1e-6, pooled: 1e-6}

func (r *regression) solve(p penalties) logs.Linear {
	penalised := mat.NewSymDense(len(r.means), nil)
	penalised.CopySym(&r.gram)
	for j := range r.means {
		penalised.SetSym(j, j, penalised.At(j, j)+r.penalty(p, j))
	}
	var factor mat.Cholesky
	var weights mat.VecDense
	solved := factor.Factorize(penalised)
	if solved {
		err := factor.SolveVecTo(&weights, &r.moments)
		solved = err == nil
	}
	if !solved {
		panics.Fail("a regression has no solution: an input is not a finite number")
	}
	line := logs.Linear{Intercept: r.intercept, Means: r.means}
	for j, scale := range r.scales {
		line.Weights = append(line.Weights, weights.AtVec(j)*scale)
	}
	return line
}

// fitRidge chooses its penalties by cross-validation over the given parts of the rows.
func fitRidge(x [][]float64, y []float64, parts [][]int, summaries int) logs.Linear {
	grid := penaltyGrid(len(x[0]) > summaries)
	squaredErrors := make([]float64, len(grid))
	for k, heldOut := range parts {
		others := stats.AllBut(parts, k)
		r := newRegression(stats.Pick(x, others), stats.Pick(y, others), summaries)
		for g, p := range grid {
			line := r.solve(p)
			for _, i := range heldOut {
				residual := line.Predict(x[i]) - y[i]
				squaredErrors[g] += residual * residual
			}
		}
	}
	best := grid[slices.Index(squaredErrors, slices.Min(squaredErrors))]
	return newRegression(x, y, summaries).solve(best)
}

// penaltyGrid lists the penalties to try, the strongest first.
func penaltyGrid(hasPooled bool) (grid []penalties) {
	onPooled := []float64{1e6, 1e4, 3000, 1000, 300, 100, 30, 10}
	if !hasPooled {
		onPooled = onPooled[:1]
	}
	for _, summaries := range []float64{1000, 100, 10, 1} {
		for _, pooled := range onPooled {
			grid = append(grid, penalties{summaries: summaries, pooled: pooled})
		}
	}
	return grid
}
