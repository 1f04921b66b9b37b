package linear

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/panics"
)

// mostForDual is the number of rows beyond which a search is quicker than a [dual].
const mostForDual = 400

// dual is a ridge regression in closed form, with a coefficient for each row. The intercept is free.
type dual struct {
	rows   []Row
	inputs int
	// project turns targets into the rows' coefficients, and intercept turns them into the intercept.
	project   mat.SymDense
	intercept mat.VecDense
}

func newDual(rows []Row, inputs int, penalty float64) *dual {
	n := len(rows)
	gram := mat.NewSymDense(n, nil)
	dense := make([]float64, inputs)
	for i, row := range rows {
		for _, e := range row {
			dense[e.Input] = float64(e.Value)
		}
		for j := range i {
			gram.SetSym(i, j, rows[j].Dot(dense))
		}
		gram.SetSym(i, i, row.Dot(dense)+penalty)
		clear(dense)
	}

	d := &dual{rows: rows, inputs: inputs}
	var factor mat.Cholesky
	if !factor.Factorize(gram) || factor.InverseTo(&d.project) != nil {
		panics.Fail(noSolution)
	}
	// The coefficients must add up to zero, which takes one direction out of the inverse.
	ones := mat.NewVecDense(n, slices.Repeat([]float64{1}, n))
	d.intercept.MulVec(&d.project, ones)
	total := mat.Sum(&d.intercept)
	d.project.SymRankOne(&d.project, -1/total, &d.intercept)
	d.intercept.ScaleVec(1/total, &d.intercept)
	return d
}

// coefficient returns that of one row.
func (d *dual) coefficient(row int, targets []float64) (total float64) {
	for j, target := range targets {
		total += d.project.At(row, j) * target
	}
	return total
}

// solve returns the line through some targets.
func (d *dual) solve(targets []float64) Model {
	m := Model{Outputs: 1, Parameters: make([]float64, 1+d.inputs)}
	for i, row := range d.rows {
		m.addOuter(row, []float64{d.coefficient(i, targets)})
	}
	m.Parameters[0] = floats.Dot(d.intercept.RawVector().Data, targets)
	return m
}

// without returns what the line through the other rows predicts for some rows, which must not be all of them.
func (d *dual) without(rows []int, targets []float64) []float64 {
	residuals := solveBlock(rows, d.project.At, func(i int) float64 { return d.coefficient(i, targets) })
	return floats.SubTo(residuals, stats.Pick(targets, rows), residuals)
}

// solveBlock solves the equations that a matrix and a vector have at some rows.
func solveBlock(rows []int, matrix func(i, j int) float64, vector func(i int) float64) []float64 {
	block := mat.NewDense(len(rows), len(rows), nil)
	for a, i := range rows {
		block.SetRow(a, lists.Map(rows, func(j int) float64 { return matrix(i, j) }))
	}
	var solution mat.VecDense
	if err := solution.SolveVec(block, mat.NewVecDense(len(rows), lists.Map(rows, vector))); err != nil {
		panics.Fail(noSolution)
	}
	return solution.RawVector().Data
}
