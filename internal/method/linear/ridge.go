package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/lbfgs"
)

// ridgePenalty is the weight of the L2 term, as a share of the mean squared distance of a row from the mean row.
const ridgePenalty = 0.7

// Ridge learns levels from many inputs and few rows. On an ordered scale it fits one number and not each level, so
// every row teaches it about all levels. A level's logit is Biases[level] + Σ Slopes[line][level] ×
// Lines[line].At(row).
type Ridge struct {
	// Lines has one for the score if the levels have an order, and otherwise one for each level.
	Lines  []Model
	Slopes [][]float64
	Biases []float64
}

// Logits returns one for each level.
func (m Ridge) Logits(row Row) []float64 {
	logits := append([]float64(nil), m.Biases...)
	for i, line := range m.Lines {
		floats.AddScaled(logits, line.At(row), m.Slopes[i])
	}
	return logits
}

// Line returns a level's logit as a single line.
func (m Ridge) Line(level int) Model {
	sum := Model{Outputs: 1, Parameters: make([]float64, len(m.Lines[0].Parameters))}
	sum.Parameters[0] = m.Biases[level]
	for i, line := range m.Lines {
		floats.AddScaled(sum.Parameters, m.Slopes[i][level], line.Parameters)
	}
	return sum
}

// RidgeData is what a [Ridge] learns from. It has at least one row.
type RidgeData struct {
	Rows   []Row
	Inputs int
	// Shares says, for each row, what share of its raters gave each level.
	Shares [][]float64
	// Values has each level's score, or is nil if they have no order.
	Values []float64
	// Parts divides the rows. Each part is predicted from the others, to learn how far to trust a prediction.
	Parts [][]int
}

// Fit returns the ridge regression.
func (d RidgeData) Fit(ctx context.Context) (Ridge, error) {
	levels := len(d.Shares[0])
	m := Ridge{Slopes: levelTargets(d.Values, levels)}
	heldOut := make([][]float64, len(d.Rows))
	for i := range heldOut {
		heldOut[i] = make([]float64, levels)
	}
	for _, code := range m.Slopes {
		targets := make([]float64, len(d.Rows))
		for i := range d.Rows {
			targets[i] = floats.Dot(code, d.Shares[i])
		}
		// Each line predicts the distance from the mean, so that the biases alone are the
		// answer when nothing is learned.
		floats.AddConst(-floats.Sum(targets)/float64(len(targets)), targets)
		line, err := fitLine(ctx, d.Rows, d.Inputs, targets)
		if err != nil {
			return m, err
		}
		m.Lines = append(m.Lines, line)
		for k, part := range d.Parts {
			others := stats.AllBut(d.Parts, k)
			if line, err = fitLine(ctx, stats.Pick(d.Rows, others), d.Inputs, stats.Pick(targets, others)); err != nil {
				return m, err
			}
			for _, i := range part {
				floats.AddScaled(heldOut[i], line.At(d.Rows[i]), code)
			}
		}
	}
	var factor float64
	factor, m.Biases = fitTemperature(heldOut, d.Shares)
	for _, slopes := range m.Slopes {
		floats.Scale(factor, slopes)
	}
	return m, nil
}

// levelTargets returns what each line must predict for each level.
func levelTargets(values []float64, levels int) (all [][]float64) {
	if values != nil && levels > 1 {
		code := make([]float64, levels)
		for level, value := range values {
			code[level] = 2*(value-values[0])/(values[levels-1]-values[0]) - 1
		}
		return [][]float64{code}
	}
	for level := range levels {
		code := make([]float64, levels)
		code[level] = 1
		all = append(all, code)
	}
	return all
}

func fitLine(ctx context.Context, rows []Row, inputs int, targets []float64) (Model, error) {
	mean := make([]float64, inputs)
	meanSquare := 0.0
	for _, row := range rows {
		for _, e := range row {
			mean[e.Input] += float64(e.Value) / float64(len(rows))
			meanSquare += float64(e.Value) * float64(e.Value) / float64(len(rows))
		}
	}
	const leastVariance = 1e-6 // It keeps rows that are all alike from leaving the weights unsettled.
	variance := max(leastVariance, meanSquare-floats.Dot(mean, mean))
	return Problem{Rows: rows, Inputs: inputs, Loss: Squared(targets), Penalty: ridgePenalty * variance}.Solve(ctx)
}

// fitTemperature finds the factor and the biases that turn held-out predictions into the likeliest logits.
// The factor is the inverse of a softmax's temperature.
func fitTemperature(predictions, shares [][]float64) (factor float64, biases []float64) {
	// Weak priors keep a few answers from making a model sure, or from ruling out a level.
	const (
		priorFactor    = 3
		priorPrecision = 0.1
	)
	logProbabilities := make([]float64, len(shares[0]))
	// The search's x has the factor, and then the biases.
	loss := func(x, gradient []float64) float64 {
		factor, biases := x[0], x[1:]
		excess := factor - priorFactor
		total := (priorPrecision*excess*excess + priorPrecision*floats.Dot(biases, biases)) / 2
		gradient[0] = priorPrecision * excess
		floats.ScaleTo(gradient[1:], priorPrecision, biases)
		for i, prediction := range predictions {
			floats.AddScaledTo(logProbabilities, biases, factor, prediction)
			floats.AddConst(-floats.LogSumExp(logProbabilities), logProbabilities)
			total -= floats.Dot(shares[i], logProbabilities)
			for level, logP := range logProbabilities {
				residual := math.Exp(logP) - shares[i][level]
				gradient[0] += residual * prediction[level]
				gradient[1+level] += residual
			}
		}
		return total
	}
	start := make([]float64, 1+len(logProbabilities))
	best := lbfgs.Minimize(loss, start, lbfgs.Settings{MaxIterations: 100, GradientThreshold: 1e-4})
	return max(0, best[0]), best[1:]
}
