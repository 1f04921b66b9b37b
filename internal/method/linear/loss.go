package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method/lbfgs"
)

// Loss says how far a model's outputs are from what each row should give.
type Loss struct {
	outputs int
	// curvature is the usual second derivative in an output.
	curvature float64
	// at returns a row's loss, and replaces its outputs with the gradient.
	at func(row int, outputs []float64) float64
}

// Squared is half the squared error.
func Squared(targets []float64) Loss {
	return Loss{outputs: 1, curvature: 1, at: func(row int, outputs []float64) float64 {
		outputs[0] -= targets[row]
		return outputs[0] * outputs[0] / 2
	}}
}

// usualVariance is that of a yes or no, given its probability.
const usualVariance = 0.2

// Logistic is the cross-entropy of a logit. A target is from 0 to 1.
func Logistic(targets []float64) Loss {
	return Loss{outputs: 1, curvature: usualVariance, at: func(row int, outputs []float64) float64 {
		logit := outputs[0]
		outputs[0] = Sigmoid(logit) - targets[row]
		// It is written so that no logit makes it overflow.
		return max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit))) - targets[row]*logit
	}}
}

// Multinomial is the cross-entropy of a logit for each of count classes.
func Multinomial(classes []int, count int) Loss {
	return Loss{outputs: count, curvature: usualVariance, at: func(row int, outputs []float64) float64 {
		total := floats.LogSumExp(outputs)
		loss := total - outputs[classes[row]]
		for class, logit := range outputs {
			outputs[class] = math.Exp(logit - total)
		}
		outputs[classes[row]]--
		return loss
	}}
}

// Sigmoid turns a logit into a probability.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Logit turns a probability into a logit.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// SmoothedLogit is the logit of a share of n cases, with half a case added to each side so that it is finite.
func SmoothedLogit(share float64, n int) float64 {
	return Logit((share*float64(n) + 0.5) / (float64(n) + 1))
}

// Softmax turns logits into probabilities.
func Softmax(logits []float64) []float64 {
	p := make([]float64, len(logits))
	total := floats.LogSumExp(logits)
	for i, x := range logits {
		p[i] = math.Exp(x - total)
	}
	return p
}

// Link is a logistic regression on one number.
type Link struct {
	Intercept float64 `json:"intercept"`
	Slope     float64 `json:"slope"`
}

// Apply returns the probability for x.
func (l Link) Apply(x float64) float64 { return Sigmoid(l.Intercept + l.Slope*x) }

// FitLink fits a logistic regression of y on x, from a prior. It shifts the prior's logit and scales it. The scale has
// a log-normal prior, so a few unlucky labels can neither reverse the order of x nor erase it. The larger trust
// is, the more labels it takes to leave the prior.
func FitLink(x, y []float64, prior Link, trust float64) *Link {
	shiftPrecision, scalePrecision := trust, 2*trust
	logistic := Logistic(y)
	// The search has the shift, and then the logarithm of the scale.
	loss := func(at, gradient []float64) float64 {
		shift, scale := at[0], math.Exp(at[1])
		gradient[0] = shiftPrecision * at[0]
		gradient[1] = scalePrecision * at[1]
		total := floats.Dot(gradient, at) / 2
		for i := range x {
			scaled := scale * (prior.Intercept + prior.Slope*x[i])
			output := []float64{shift + scaled}
			total += logistic.at(i, output)
			gradient[0] += output[0]
			gradient[1] += output[0] * scaled
		}
		return total
	}
	best := lbfgs.Minimize(loss, make([]float64, 2), lbfgs.Settings{MaxIterations: 100, GradientThreshold: 1e-4})
	scale := math.Exp(best[1])
	return &Link{Intercept: best[0] + scale*prior.Intercept, Slope: scale * prior.Slope}
}
