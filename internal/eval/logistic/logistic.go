// Package logistic is logistic regression on sparse rows.
package logistic

import (
	"math"

	"gonum.org/v1/gonum/optimize"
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
// A target is from 0 to 1. There is no intercept but an input that is constant.
func Fit(rows [][]Entry, targets, prior []float64) []float64 {
	// The search is over weights that are scaled by the loss's curvature, which takes far fewer steps.
	scales := curvatureScales(rows, len(prior))
	weights := make([]float64, len(prior))
	unscale := func(x []float64) {
		for j := range weights {
			weights[j] = prior[j] + scales[j]*x[j]
		}
	}
	loss := func(x []float64) (total float64) {
		unscale(x)
		for j := range x {
			total += scales[j] * x[j] * scales[j] * x[j] / 2
		}
		for i, row := range rows {
			logit := Dot(row, weights)
			total += max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit))) - targets[i]*logit
		}
		return total
	}
	gradient := func(slopes, x []float64) {
		unscale(x)
		for j := range slopes {
			slopes[j] = scales[j] * x[j]
		}
		for i, row := range rows {
			miss := Sigmoid(Dot(row, weights)) - targets[i]
			for _, e := range row {
				slopes[e.Input] += miss * float64(e.Value)
			}
		}
		for j := range slopes {
			slopes[j] *= scales[j]
		}
	}
	settings := &optimize.Settings{
		MajorIterations: 300,
		Converger:       &optimize.FunctionConverge{Relative: 2e-5, Iterations: 5},
	}
	// An error means that the line search could gain no more, and comes with the best point so far.
	best, _ := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, make([]float64, len(prior)), settings, &optimize.LBFGS{})
	unscale(best.X)
	return weights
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
