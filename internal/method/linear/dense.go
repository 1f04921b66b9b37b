package linear

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/panics"
)

// Dense is a regression on a list of inputs. An unknown input counts as its mean.
type Dense struct {
	Intercept float64   `json:"intercept"`
	Means     []float64 `json:"means"`
	Weights   []float64 `json:"weights"`
	// Link, if set, turns the result into a probability.
	Link *Link `json:"link,omitempty"`
}

// Predict applies the regression.
func (l Dense) Predict(x []float64) float64 {
	y := l.Intercept
	for j, w := range l.Weights {
		if !math.IsNaN(x[j]) {
			y += w * (x[j] - l.Means[j])
		}
	}
	if l.Link != nil {
		return l.Link.Apply(y)
	}
	return y
}

// Check refuses a stored regression that is not for rows of the given width.
func (l Dense) Check(width int) error {
	if len(l.Weights) != width || len(l.Means) != width {
		return errors.New("a regression has the wrong number of weights")
	}
	return nil
}

// Normal holds the normal equations of standardised inputs, to be solved for any penalties.
type Normal struct {
	intercept     float64
	means, scales []float64
	gram          mat.SymDense
	moments       mat.VecDense
	// standardised has a column for each row of the inputs.
	standardised *mat.Dense
}

// NewNormal standardises the inputs. An unknown one counts as its mean, and a constant one is left out.
func NewNormal(x [][]float64, y []float64) *Normal {
	width := len(x[0])
	r := &Normal{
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
	r.standardised = standardised
	r.gram.SymOuterK(1, standardised)
	r.moments.MulVec(standardised, centred)
	return r
}

// Penalties gives the L2 penalty on each standardised input.
type Penalties func(input int) float64

const noSolution = "a regression has no solution: an input is not a finite number"

func (r *Normal) factorise(penalty Penalties) *mat.Cholesky {
	penalised := mat.NewSymDense(len(r.means), nil)
	penalised.CopySym(&r.gram)
	for j := range r.means {
		penalised.SetSym(j, j, penalised.At(j, j)+penalty(j))
	}
	var factor mat.Cholesky
	if !factor.Factorize(penalised) {
		panics.Fail(noSolution)
	}
	return &factor
}

// Solve returns the regression that has the given penalties.
func (r *Normal) Solve(penalty Penalties) Dense { return r.solve(r.factorise(penalty)) }

func (r *Normal) solve(factor *mat.Cholesky) Dense {
	var weights mat.VecDense
	if err := factor.SolveVecTo(&weights, &r.moments); err != nil {
		panics.Fail(noSolution)
	}
	line := Dense{Intercept: r.intercept, Means: r.means}
	for j, scale := range r.scales {
		line.Weights = append(line.Weights, weights.AtVec(j)*scale)
	}
	return line
}

// leaveOut returns, in closed form, what the regression predicts for each row of x when it is fitted without the row's
// group. x and y are those of [NewNormal].
func (r *Normal) leaveOut(penalty Penalties, x [][]float64, y []float64, groups [][]int) []float64 {
	factor := r.factorise(penalty)
	line := r.solve(factor)
	// The products of the columns of whitened are the hat matrix, less the intercept's part.
	whitened := mat.DenseCopyOf(r.standardised)
	blas64.Trsm(blas.Left, blas.Trans, 1, factor.RawU().(*mat.TriDense).RawTriangular(), whitened.RawMatrix())

	predicted := make([]float64, len(y))
	for _, rows := range groups {
		entry := func(i, j int) float64 {
			return stats.Indicator(i == j) - 1/float64(len(y)) - mat.Dot(whitened.ColView(i), whitened.ColView(j))
		}
		residual := func(i int) float64 { return y[i] - line.Predict(x[i]) }
		for k, heldOut := range solveBlock(rows, entry, residual) {
			predicted[rows[k]] = y[rows[k]] - heldOut
		}
	}
	return predicted
}
