// Package logistic is logistic regression on sparse rows.
package logistic

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
)

// Entry is an input that is not zero.
type Entry struct {
	Input int32
	Value float32
}

// Sigmoid turns a logit into a probability.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Logit turns a probability into a logit.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// SmoothedLogit is the logit of a share of n cases, with half a case added to each side so that it is finite.
func SmoothedLogit(share float64, n int) float64 {
	return Logit((share*float64(n) + 0.5) / (float64(n) + 1))
}

// Dot returns a row's logit.
func Dot(row []Entry, weights []float64) (logit float64) {
	for _, e := range row {
		logit += weights[e.Input] * float64(e.Value)
	}
	return logit
}

// Fit returns the likeliest weights, if each has a Gaussian prior of variance 1 around its value in prior.
// A target is from 0 to 1. For an intercept, give every row an input that is constant.
func Fit(rows [][]Entry, targets, prior []float64) []float64 {
	return fit(rows, targets, prior, nil)
}

// FitContext is [Fit] for many rows. If ctx is cancelled, it returns ctx's error within one pass over them.
func FitContext(ctx context.Context, rows [][]Entry, targets, prior []float64) ([]float64, error) {
	weights := fit(rows, targets, prior, ctx.Done())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return weights, nil
}

func fit(rows [][]Entry, targets, prior []float64, done <-chan struct{}) []float64 {
	// The search is over distances from the prior, scaled by the loss's curvature. That takes far fewer steps.
	scales := curvatureScales(rows, len(prior))
	weights := make([]float64, len(prior))
	setWeights := func(x []float64) {
		for j := range weights {
			weights[j] = prior[j] + scales[j]*x[j]
		}
	}
	loss := func(x, gradient []float64) (total float64) {
		setWeights(x)
		for j := range x {
			total += scales[j] * x[j] * scales[j] * x[j] / 2
			gradient[j] = scales[j] * x[j]
		}
		for i, row := range rows {
			logit := Dot(row, weights)
			total += crossEntropy(logit, targets[i])
			residual := Sigmoid(logit) - targets[i]
			for _, e := range row {
				gradient[e.Input] += residual * float64(e.Value)
			}
		}
		floats.Mul(gradient, scales)
		return total
	}
	settings := lbfgs.Settings{MaxIterations: 300, MinGain: 2e-5, Patience: 5, Memory: 15, Done: done}
	setWeights(lbfgs.Minimize(loss, make([]float64, len(prior)), settings))
	return weights
}

// crossEntropy is written so that no logit makes it overflow.
func crossEntropy(logit, target float64) float64 {
	return max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit))) - target*logit
}

func curvatureScales(rows [][]Entry, inputs int) []float64 {
	const usualVariance = 0.2 // of a target, given its probability
	scales := make([]float64, inputs)
	for _, row := range rows {
		for _, e := range row {
			scales[e.Input] += usualVariance * float64(e.Value*e.Value)
		}
	}
	for j, curvature := range scales {
		scales[j] = 1 / math.Sqrt(1+curvature)
	}
	return scales
}
