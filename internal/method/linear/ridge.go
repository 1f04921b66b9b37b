package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method/lbfgs"
)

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
	// Units has one for each row that is held out in turn, to learn how far to trust a prediction. A unit's rows are
	// held out together. The rows after those are always learned from.
	Units []string
	// Parts divides the same rows, for when there is no quicker way than to fit again without each part.
	Parts [][]int
	// Penalty is the weight of the L2 term, as a share of the mean squared distance of a row from the mean row.
	Penalty float64
	// Leans has it fit a second time, leaning on the inputs that raised a line in the first.
	Leans bool
	// Prior, if set, has weights that are thought to predict a row's credit, in standard deviations.
	// Credits has that of each level.
	Prior, Credits []float64
	// Pool, if set, has rows with no label. Levels that have an order learn from those too.
	Pool *Pool
}

// Fit returns the ridge regression, and for each of the Units the logits that it gives without them.
func (d RidgeData) Fit(ctx context.Context) (m Ridge, heldOut [][]float64, err error) {
	levels := len(d.Shares[0])
	m.Slopes = levelTargets(d.Values, levels)
	problem := lines{rows: d.Rows, inputs: d.Inputs, penalty: d.Penalty, leans: d.Leans}
	for _, code := range m.Slopes {
		targets, mean := d.centred(code)
		problem.targets = append(problem.targets, targets)
		problem.priors = append(problem.priors, d.priorFor(targets))
		if d.Values != nil && levels > 1 {
			problem.pool = d.Pool
			problem.limits = [2]float64{code[0] - mean, code[levels-1] - mean}
		}
	}

	var predicted [][]float64
	if m.Lines, predicted, err = problem.fitAndTest(ctx, d.Units, d.Parts); err != nil {
		return m, nil, err
	}
	for i := range d.Units {
		logits := make([]float64, levels)
		for k, code := range m.Slopes {
			floats.AddScaled(logits, predicted[k][i], code)
		}
		heldOut = append(heldOut, logits)
	}

	var factor float64
	factor, m.Biases = d.fitTemperature(heldOut, d.Shares)
	for _, slopes := range m.Slopes {
		floats.Scale(factor, slopes)
	}
	return m, d.tempered(heldOut), nil
}

// tempered turns each part's held-out predictions into logits, by a temperature that was fitted to the other parts.
// Biases that had seen a row would favour its level, and with few rows make any method look good.
func (d RidgeData) tempered(predictions [][]float64) [][]float64 {
	const fewRows = 30 // Up to so many, a fifth of them would be missed.
	parts := d.Parts
	if parts != nil && len(d.Units) <= fewRows {
		parts = rowsOfUnits(d.Units)
	}
	logits := slices.Clone(predictions)
	for p, part := range parts {
		others := stats.AllBut(parts, p)
		factor, biases := d.fitTemperature(stats.Pick(predictions, others), stats.Pick(d.Shares, others))
		for _, i := range part {
			logits[i] = floats.AddScaledTo(make([]float64, len(biases)), biases, factor, predictions[i])
		}
	}
	return logits
}

// centred gives each row the number of its level, less their mean. So the biases alone are the answer when nothing is
// learned.
func (d RidgeData) centred(ofLevel []float64) (values []float64, mean float64) {
	values = lists.Map(d.Shares, func(shares []float64) float64 { return floats.Dot(ofLevel, shares) })
	mean = stat.Mean(values, nil)
	floats.AddConst(-mean, values)
	return values, mean
}

// priorFor returns the prior's weights for the line that has some targets.
func (d RidgeData) priorFor(targets []float64) []float64 {
	weights := make([]float64, d.Inputs)
	if d.Prior == nil {
		return weights
	}
	credits, _ := d.centred(d.Credits)
	if length := floats.Norm(credits, 2); length > 1e-9 {
		// This is how much the target rises with one standard deviation of credit.
		slope := floats.Dot(targets, credits) / length / math.Sqrt(float64(len(credits)))
		floats.ScaleTo(weights, slope, d.Prior)
	}
	return weights
}

// levelTargets returns what each line must predict for each level.
func levelTargets(values []float64, levels int) (all [][]float64) {
	if values != nil && levels > 1 {
		code := make([]float64, levels)
		for level, value := range values {
			code[level] = 2*(value-values[0])/(values[levels-1]-values[0]) - 1
		}
		if levels == 2 { // Every row is then at an end. This makes the two as sure as two labels would be.
			floats.Scale(math.Sqrt(0.5), code)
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

// fitTemperature finds the factor and the biases that turn held-out predictions into the likeliest logits.
// The factor is the inverse of a softmax's temperature.
func (d RidgeData) fitTemperature(predictions, shares [][]float64) (factor float64, biases []float64) {
	// Priors keep a few answers from making a model sure, from ruling out a level, or from erasing what was learned.
	const (
		priorFactor     = 4
		factorPrecision = 2 // This is that of its logarithm.
		biasPrecision   = 0.6
	)
	levels := len(d.Shares[0])
	usual := d.usualBiases(shares)
	logProbabilities := make([]float64, levels)
	// The search's x has the logarithm of the factor's share of its prior, and then how far each bias is from the
	// usual.
	loss := func(x, gradient []float64) float64 {
		factor, biases := priorFactor*math.Exp(x[0]), floats.AddTo(make([]float64, levels), usual, x[1:])
		gradient[0] = factorPrecision * x[0]
		floats.ScaleTo(gradient[1:], biasPrecision, x[1:])
		total := floats.Dot(gradient, x) / 2
		for i, prediction := range predictions {
			floats.AddScaledTo(logProbabilities, biases, factor, prediction)
			floats.AddConst(-floats.LogSumExp(logProbabilities), logProbabilities)
			total -= floats.Dot(shares[i], logProbabilities)
			for level, logP := range logProbabilities {
				residual := math.Exp(logP) - shares[i][level]
				gradient[0] += residual * factor * prediction[level]
				gradient[1+level] += residual
			}
		}
		return total
	}
	best := lbfgs.Minimize(loss, make([]float64, 1+levels), lbfgs.Settings{MaxIterations: 100, GradientThreshold: 1e-4})
	return priorFactor * math.Exp(best[0]), floats.AddTo(usual, usual, best[1:])
}

// usualBiases returns those to expect before the levels are counted: a normal curve round the rows' mean target.
func (d RidgeData) usualBiases(shares [][]float64) []float64 {
	const precision = 3
	biases := make([]float64, len(d.Shares[0]))
	for _, code := range levelTargets(d.Values, len(biases)) {
		mean := 0.0
		for _, own := range shares {
			mean += floats.Dot(code, own) / float64(len(shares)+2)
		}
		for level, target := range code {
			biases[level] -= precision * (target - mean) * (target - mean) / 2
		}
	}
	return biases
}
