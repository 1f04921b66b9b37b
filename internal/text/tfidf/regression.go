package tfidf

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/lbfgs"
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
	loss := func(x, gradient []float64) float64 { return regression{k, x}.loss(rows, targets, gradient) }
	start := make([]float64, k*(1+features))
	best := lbfgs.Minimize(loss, start, lbfgs.Settings{MaxIterations: 300, GradientThreshold: 1e-5})
	return regression{k: k, parameters: best}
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
			slot := gradient[r.k*(1+e.Feature):][:len(residual)]
			for class, d := range residual {
				slot[class] += e.Value * d
			}
		}
	}
	floats.Scale(1/float64(len(rows)), gradient)
	return total / float64(len(rows))
}

func (r regression) logProbabilities(row []entry, out []float64) {
	copy(out, r.parameters[:r.k])
	for _, e := range row {
		for class, weight := range r.parameters[r.k*(1+e.Feature):][:len(out)] {
			out[class] += e.Value * weight
		}
	}
	floats.AddConst(-floats.LogSumExp(out), out)
}
