package ridge

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
)

// folds is the number of parts that are each predicted from the others, to learn how far to trust a prediction.
const folds = 5

// Model gives a logit for each level: Biases[level] + Σ Slopes[line][level] × Lines[line].At(row).
type Model struct {
	// Lines has one for the score if the levels have an order, and otherwise one for each level.
	Lines  []Line
	Slopes [][]float64
	Biases []float64
}

// Logits returns one for each level.
func (m Model) Logits(row []Entry) []float64 {
	logits := append([]float64(nil), m.Biases...)
	for i, line := range m.Lines {
		floats.AddScaled(logits, line.At(row), m.Slopes[i])
	}
	return logits
}

// Line returns a level's logit as a single line.
func (m Model) Line(level int) Line {
	sum := Line{Intercept: m.Biases[level], Weights: make([]float64, len(m.Lines[0].Weights))}
	for i, line := range m.Lines {
		sum.Intercept += m.Slopes[i][level] * line.Intercept
		floats.AddScaled(sum.Weights, m.Slopes[i][level], line.Weights)
	}
	return sum
}

// Fit learns from at least one row. A row's shares say how many of its raters gave each level, and add up to 1.
// values has each level's score, or is nil if they have no order.
func Fit(rows [][]Entry, features int, shares [][]float64, values []float64) Model {
	levels := len(shares[0])
	m := Model{Slopes: levelTargets(values, levels)}
	heldOut := make([][]float64, len(rows))
	for i := range heldOut {
		heldOut[i] = make([]float64, levels)
	}
	for _, code := range m.Slopes {
		targets := make([]float64, len(rows))
		for i := range rows {
			targets[i] = floats.Dot(code, shares[i])
		}
		// Each line predicts the distance from the mean, so that the biases alone are the
		// answer when nothing is learned.
		floats.AddConst(-floats.Sum(targets)/float64(len(rows)), targets)
		m.Lines = append(m.Lines, fitLine(rows, features, targets))
		for i, prediction := range crossPredict(rows, features, targets) {
			floats.AddScaled(heldOut[i], prediction, code)
		}
	}
	var factor float64
	factor, m.Biases = fitLink(heldOut, shares)
	for _, slopes := range m.Slopes {
		floats.Scale(factor, slopes)
	}
	return m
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

// crossPredict predicts each row by a line that was fitted without it.
func crossPredict(rows [][]Entry, features int, targets []float64) []float64 {
	predictions := make([]float64, len(rows))
	for fold := range min(folds, len(rows)) {
		var otherRows [][]Entry
		var otherTargets []float64
		for i, row := range rows {
			if i%folds != fold {
				otherRows = append(otherRows, row)
				otherTargets = append(otherTargets, targets[i])
			}
		}
		if len(otherRows) == 0 {
			continue
		}
		line := fitLine(otherRows, features, otherTargets)
		for i := fold; i < len(rows); i += folds {
			predictions[i] = line.At(rows[i])
		}
	}
	return predictions
}

// fitLink finds the factor and the biases that turn held-out predictions into the likeliest logits.
// The factor is the inverse of a softmax's temperature.
func fitLink(predictions, shares [][]float64) (factor float64, biases []float64) {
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
