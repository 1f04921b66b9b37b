// Package ridge learns scores from many features and few answers, by ridge regression.
// On an ordered scale it fits one number and not each level, so every answer teaches it about all levels.
package ridge

import (
	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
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

// fitLine minimises the squared error plus the penalty. The intercept is not penalised.
func fitLine(rows [][]Entry, features int, targets []float64) Line {
	mean, variance := meanAndVariance(rows, features)
	meanTarget := floats.Sum(targets) / float64(len(rows))
	lineOf := func(weights []float64) Line {
		return Line{Intercept: meanTarget - floats.Dot(mean, weights), Weights: weights}
	}
	start := make([]float64, features)
	if variance < 1e-9 { // The rows are all alike.
		return lineOf(start)
	}
	loss := func(weights, gradient []float64) float64 {
		line := lineOf(weights)
		total := penalty * variance * floats.Dot(weights, weights)
		floats.ScaleTo(gradient, penalty*variance, weights)
		// The residuals add up to zero, so the intercept adds nothing to the gradient.
		for i, row := range rows {
			residual := line.At(row) - targets[i]
			total += residual * residual
			for _, e := range row {
				gradient[e.Feature] += residual * e.Value
			}
		}
		return total / 2
	}
	return lineOf(lbfgs.Minimize(loss, start, lbfgs.Settings{MaxIterations: 100, MinGain: 1e-4, Patience: 3}))
}

// meanAndVariance returns the mean row, and the mean squared distance of a row from it.
func meanAndVariance(rows [][]Entry, features int) (mean []float64, variance float64) {
	mean = make([]float64, features)
	n := float64(len(rows))
	meanSquare := 0.0
	for _, row := range rows {
		for _, e := range row {
			mean[e.Feature] += e.Value / n
			meanSquare += e.Value * e.Value / n
		}
	}
	return mean, meanSquare - floats.Dot(mean, mean)
}
