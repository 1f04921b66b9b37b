package dpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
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

func newRegression(x [][]float64, y []float64, summaries int) *regression {
	width := len(x[0])
	r := &regression{summaries: summaries, intercept: stat.Mean(y, nil), means: make([]float64, width), scales: make([]float64, width)}
	z, centred := mat.NewDense(width, len(x), nil), mat.NewVecDense(len(y), nil)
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
		if r.means[j] = mean; deviation > 1e-6 {
			r.scales[j] = 1 / deviation
		}
		for i, row := range x {
			if !math.IsNaN(row[j]) {
				z.Set(j, i, (row[j]-mean)*r.scales[j])
			}
		}
	}
	for i := range y {
		centred.SetVec(i, y[i]-r.intercept)
	}
	r.gram.SymOuterK(1, z)
	r.moments.MulVec(z, centred)
	return r
}

// penalties are those of the summaries and of the inputs after them.
type penalties [2]float64

// of returns input j's penalty. Percent correct and ability have little, so with few labels
// a regression falls back on those two rather than on the mean.
func (p penalties) of(j, summaries int) float64 {
	if j == logs.SummaryCorrect || j == logs.SummaryAbility {
		return min(p[0], 1)
	}
	return p[min(1, j/summaries)]
}

// leastSquares is only enough penalty to settle inputs that repeat each other.
var leastSquares = penalties{1e-6, 1e-6}

func (r *regression) solve(p penalties) logs.Linear {
	a := mat.NewSymDense(len(r.means), nil)
	a.CopySym(&r.gram)
	for j := range r.means {
		a.SetSym(j, j, a.At(j, j)+p.of(j, r.summaries))
	}
	var factor mat.Cholesky
	var w mat.VecDense
	if !factor.Factorize(a) || factor.SolveVecTo(&w, &r.moments) != nil {
		ml.Fail("a regression has no solution: an input is not a finite number")
	}
	l := logs.Linear{Intercept: r.intercept, Means: r.means}
	for j, scale := range r.scales {
		l.Weights = append(l.Weights, w.AtVec(j)*scale)
	}
	return l
}

// fitRidge chooses its penalties by cross-validation over the given parts of the rows.
func fitRidge(x [][]float64, y []float64, parts [][]int, summaries int) logs.Linear {
	var grid []penalties
	for _, first := range []float64{1000, 100, 10, 1} {
		for _, second := range []float64{1e6, 1e4, 3000, 1000, 300, 100, 30, 10} {
			if grid = append(grid, penalties{first, second}); len(x[0]) <= summaries {
				break
			}
		}
	}
	errors := make([]float64, len(grid))
	for k, out := range parts {
		in := without(parts, k)
		r := newRegression(stats.Pick(x, in), stats.Pick(y, in), summaries)
		for g, p := range grid {
			l := r.solve(p)
			for _, i := range out {
				miss := l.Predict(x[i]) - y[i]
				errors[g] += miss * miss
			}
		}
	}
	return newRegression(x, y, summaries).solve(grid[slices.Index(errors, slices.Min(errors))])
}
