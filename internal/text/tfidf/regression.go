package tfidf

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// inversePenalty is scikit-learn's C.
const inversePenalty = 10

// A regression's parameters are k intercepts, followed by k weights for each feature.
type regression struct {
	k          int
	parameters []float64
}

// fitRegression minimises the mean cross-entropy plus an L2 penalty on the weights.
func fitRegression(rows [][]entry, targets []int, features, k int) regression {
	start := make([]float64, k*(1+features))
	// The optimiser asks for the value and then the gradient at each point; one pass gives both.
	var at []float64
	var value float64
	gradient := make([]float64, len(start))
	evaluate := func(x []float64) float64 {
		if !floats.Equal(at, x) {
			at = append(at[:0], x...)
			value = regression{k, x}.loss(rows, targets, gradient)
		}
		return value
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(out, x []float64) {
		evaluate(x)
		copy(out, gradient)
	}}
	// The loss is smooth and convex, so a line search fails only at the optimum, which is still returned.
	result, _ := optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: 1e-5, MajorIterations: 300}, &optimize.LBFGS{Store: 8})
	if result == nil {
		return regression{k, start}
	}
	return regression{k, result.X}
}

// loss returns the objective and writes its gradient.
func (r regression) loss(rows [][]entry, targets []int, gradient []float64) float64 {
	weights := r.parameters[r.k:]
	total := floats.Dot(weights, weights) / (2 * inversePenalty)
	clear(gradient[:r.k])
	floats.ScaleTo(gradient[r.k:], 1.0/inversePenalty, weights)
	residual := make([]float64, r.k)
	for i, row := range rows {
		r.logProbabilities(row, residual)
		total -= residual[targets[i]]
		for class, logP := range residual {
			residual[class] = math.Exp(logP)
		}
		residual[targets[i]]--
		floats.Add(gradient[:r.k], residual)
		for _, e := range row {
			slot := gradient[r.k*(1+e.feature):][:len(residual)]
			for class, d := range residual {
				slot[class] += e.value * d
			}
		}
	}
	floats.Scale(1/float64(len(rows)), gradient)
	return total / float64(len(rows))
}

func (r regression) logProbabilities(row []entry, out []float64) {
	copy(out, r.parameters[:r.k])
	for _, e := range row {
		for class, weight := range r.parameters[r.k*(1+e.feature):][:len(out)] {
			out[class] += e.value * weight
		}
	}
	floats.AddConst(-floats.LogSumExp(out), out)
}
