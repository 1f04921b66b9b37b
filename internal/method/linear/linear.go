// Package linear fits linear models. A [Problem] is for sparse rows and any loss, and [Normal] for a few dense inputs
// and the squared error.
package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method/lbfgs"
)

// Entry is an input that is not zero.
type Entry struct {
	Input int32
	Value float32
}

// Row is a sparse vector.
type Row []Entry

// DenseRow returns a row that has every input.
func DenseRow[Number float32 | float64](values []Number) Row {
	row := make(Row, len(values))
	for input, value := range values {
		row[input] = Entry{Input: int32(input), Value: float32(value)}
	}
	return row
}

// Dot multiplies the row by a weight for each input.
func (r Row) Dot(weights []float64) float64 {
	var a, b, c, d float64 // Four sums don't wait for each other.
	for ; len(r) >= 4; r = r[4:] {
		a += weights[r[0].Input] * float64(r[0].Value)
		b += weights[r[1].Input] * float64(r[1].Value)
		c += weights[r[2].Input] * float64(r[2].Value)
		d += weights[r[3].Input] * float64(r[3].Value)
	}
	for _, e := range r {
		a += weights[e.Input] * float64(e.Value)
	}
	return a + b + c + d
}

// Model is a linear function of a row.
type Model struct {
	Outputs int
	// Parameters has each output's intercept, and then for each input each output's weight.
	Parameters []float64
}

// Weights returns the parameters after the intercepts.
func (m Model) Weights() []float64 { return m.Parameters[m.Outputs:] }

// At returns the value of a model that has one output.
func (m Model) At(row Row) float64 { return m.Parameters[0] + row.Dot(m.Weights()) }

// Apply writes the outputs for a row.
func (m Model) Apply(row Row, outputs []float64) {
	if m.Outputs == 1 {
		outputs[0] = m.At(row)
		return
	}
	copy(outputs, m.Parameters)
	weights := m.Weights()
	for _, e := range row {
		for k, weight := range weights[m.Outputs*int(e.Input):][:len(outputs)] {
			outputs[k] += float64(e.Value) * weight
		}
	}
}

// addOuter adds a row, times a number for each output, to the parameters.
func (m Model) addOuter(row Row, factors []float64) {
	weights := m.Weights()
	for k, factor := range factors {
		m.Parameters[k] += factor
		for _, e := range row {
			weights[m.Outputs*int(e.Input)+k] += factor * float64(e.Value)
		}
	}
}

// Problem is to minimise a loss over some rows, plus half the Penalty times the weights' squared distance from a prior.
type Problem struct {
	Rows    []Row
	Inputs  int
	Loss    Loss
	Penalty float64
	// Prior has the weights that the penalty draws towards. Nil means zeros.
	Prior []float64
	// NoIntercept keeps the intercepts at zero. Otherwise they are free.
	NoIntercept bool
}

// Solve returns the best model. If ctx is cancelled, it returns ctx's error within one pass over the rows.
func (p Problem) Solve(ctx context.Context) (Model, error) {
	k := p.Loss.outputs
	// The search is over distances from the prior, scaled by the loss's curvature. That takes far fewer steps.
	scales := p.scales()
	m := Model{Outputs: k, Parameters: make([]float64, len(scales))}
	moveTo := func(x []float64) {
		floats.MulTo(m.Parameters, scales, x)
		if p.Prior != nil {
			floats.Add(m.Weights(), p.Prior)
		}
	}
	outputs := make([]float64, k)
	loss := func(x, gradient []float64) float64 {
		moveTo(x)
		distances := floats.MulTo(gradient, scales, x)
		clear(distances[:k])
		total := p.Penalty * floats.Dot(distances, distances) / 2
		floats.Scale(p.Penalty, gradient)
		for i, row := range p.Rows {
			m.Apply(row, outputs)
			total += p.Loss.at(i, outputs)
			Model{Outputs: k, Parameters: gradient}.addOuter(row, outputs)
		}
		floats.Mul(gradient, scales)
		return total
	}
	settings := lbfgs.Settings{MaxIterations: 300, MinGain: 2e-5, Patience: 5, Memory: 15, Done: ctx.Done()}
	moveTo(lbfgs.Minimize(loss, make([]float64, len(scales)), settings))
	return m, ctx.Err()
}

// scales returns, for each parameter, one over the root of the usual curvature in it.
func (p Problem) scales() (scales []float64) {
	squares := make([]float64, 1+p.Inputs)
	for _, row := range p.Rows {
		squares[0]++
		for _, e := range row {
			squares[1+e.Input] += float64(e.Value * e.Value)
		}
	}
	for _, square := range squares {
		for range p.Loss.outputs {
			scales = append(scales, 1/math.Sqrt(p.Penalty+p.Loss.curvature*square))
		}
	}
	if p.NoIntercept {
		clear(scales[:p.Loss.outputs])
	}
	return scales
}
