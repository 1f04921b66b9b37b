package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Candidates is ridge regressions on the same rows that differ in their penalties.
type Candidates struct {
	X [][]float64
	Y []float64
	// Units and Parts are as in [RidgeData], with a unit for each row.
	Units     []string
	Parts     [][]int
	Penalties []Penalties
}

// Average returns the mean of the regressions, each weighted by its likelihood in cross-validation. With few rows,
// that is steadier than choosing one. It also returns each row's held-out prediction, unless there are no Parts.
func (c Candidates) Average() (line Dense, heldOut []float64) {
	all := NewNormal(c.X, c.Y)
	if c.Parts == nil {
		return all.Solve(c.Penalties[0]), nil
	}
	groups, predictions := c.crossValidate(all)
	means := make([]float64, len(c.Y)) // Each is that of the rows which a held-out prediction learned from.
	for _, rows := range groups {
		others := all.intercept - pull(c.Y, rows)
		for _, i := range rows {
			means[i] = others
		}
	}

	units := float64(len(rowsOfUnits(c.Units)))
	deviations := floats.SubTo(make([]float64, len(c.Y)), c.Y, slices.Repeat([]float64{all.intercept}, len(c.Y)))
	slopes := make([]float64, len(predictions))
	likelihoods := make([]float64, len(predictions))
	for g, predicted := range predictions {
		floats.Sub(predicted, means)
		slopes[g] = restoringSlope(predicted, deviations, units)
		floats.AddScaledTo(predicted, means, slopes[g], predicted)
		likelihoods[g] = -units * math.Log(floats.Distance(predicted, c.Y, 2)+1e-12)
	}

	const negligible = 1e-9
	line = Dense{Intercept: all.intercept, Means: all.means, Weights: make([]float64, len(all.means))}
	heldOut = make([]float64, len(c.Y))
	for g, weight := range Softmax(likelihoods) {
		if weight > negligible {
			floats.AddScaled(line.Weights, weight*slopes[g], all.Solve(c.Penalties[g]).Weights)
			floats.AddScaled(heldOut, weight, predictions[g])
		}
	}
	return line, heldOut
}

// restoringSlope undoes a strong penalty's shrinking, as far as held-out predictions bear that out. Such a penalty
// finds the best direction in few rows, but goes too little way along it.
func restoringSlope(predicted, truth []float64, units float64) float64 {
	const priorUnits = 0.5
	prior := priorUnits*floats.Dot(truth, truth)/units + 1e-12
	return max(1, (floats.Dot(predicted, truth)+prior)/(floats.Dot(predicted, predicted)+prior))
}

// crossValidate returns the groups of rows that it held out, and each candidate's predictions of those.
// If the rows are few, each unit is a group.
func (c Candidates) crossValidate(all *Normal) (groups [][]int, predictions [][]float64) {
	const mostForClosedForm = 500
	if len(c.Y) <= mostForClosedForm {
		groups = rowsOfUnits(c.Units)
		return groups, lists.Map(c.Penalties, func(p Penalties) []float64 { return all.leaveOut(p, c.X, c.Y, groups) })
	}

	predictions = lists.Map(c.Penalties, func(Penalties) []float64 { return make([]float64, len(c.Y)) })
	for k, part := range c.Parts {
		others := stats.AllBut(c.Parts, k)
		equations := NewNormal(stats.Pick(c.X, others), stats.Pick(c.Y, others))
		for g, penalty := range c.Penalties {
			line := equations.Solve(penalty)
			for _, i := range part {
				predictions[g][i] = line.Predict(c.X[i])
			}
		}
	}
	return c.Parts, predictions
}
