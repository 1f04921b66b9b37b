package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/eval/trees"
	"github.com/edscore-go/edscore/internal/logs"
)

// linearBaselines says which summaries each baseline but the boosted one regresses on, simplest first.
var linearBaselines = []struct {
	name  string
	reads func(summary int) bool
}{
	{MethodMean, func(int) bool { return false }},
	{MethodPercentCorrect, func(j int) bool { return j == logs.SummaryCorrect || j == logs.SummaryLength }},
	{MethodRasch, func(j int) bool { return j == logs.SummaryAbility }},
	{MethodLinear, func(int) bool { return true }},
}

// sample is the labelled examples that something is fitted to.
type sample struct {
	evidence []logs.Evidence
	labels   []float64
	yesNo    bool
	// parts divides its rows by student, for cross-validation.
	parts [][]int
}

// errorOf returns the error by which methods are compared: the absolute one, or for a yes or no the Brier score.
func errorOf(yesNo bool, truth, predicted float64) float64 {
	if yesNo {
		return metrics.Brier(truth, predicted)
	}
	return math.Abs(predicted - truth)
}

// fitBaselines returns every baseline, and the index of the one with the lowest error in cross-validation.
func fitBaselines(s sample, treeSeed uint64) (baselines []*logs.Baseline, best int) {
	var heldOutErrors []float64
	for _, b := range linearBaselines {
		x := s.table(func(e logs.Evidence) []float64 { return keepOnly(e.Summaries, b.reads) })
		baselines = append(baselines, &logs.Baseline{Name: b.name, Linear: s.leastSquares(x, s.labels)})
		heldOutErrors = append(heldOutErrors, s.crossValidateLeastSquares(x))
	}
	boosted := &logs.Baseline{Name: MethodBoosted}
	if len(s.parts) == 0 { // With a single student, no tree can be tested, so it predicts the mean.
		boosted.Linear = baselines[0].Linear
	} else {
		var heldOutError float64
		boosted.Trees, heldOutError = s.boost(treeSeed)
		heldOutErrors = append(heldOutErrors, heldOutError)
	}
	return append(baselines, boosted), slices.Index(heldOutErrors, slices.Min(heldOutErrors))
}

// keepOnly sets the summaries that are not read to zero. A regression gives a constant input no weight.
func keepOnly(summaries []float64, reads func(summary int) bool) []float64 {
	row := make([]float64, len(summaries))
	for j := range row {
		if reads(j) {
			row[j] = summaries[j]
		}
	}
	return row
}

// table returns a row of inputs for each example.
func (s sample) table(inputs func(logs.Evidence) []float64) [][]float64 {
	x := make([][]float64, len(s.evidence))
	for i, e := range s.evidence {
		x[i] = inputs(e)
	}
	return x
}

// ridge fits a ridge regression to inputs that begin with the summaries.
func (s sample) ridge(inputs func(logs.Evidence) []float64) logs.Linear {
	x := s.table(inputs)
	return s.withLink(fitRidge(x, s.labels, s.parts, len(s.evidence[0].Summaries)), x, s.labels)
}

func (s sample) leastSquares(x [][]float64, y []float64) logs.Linear {
	return s.withLink(newRegression(x, y, len(x[0])).solve(leastSquares), x, y)
}

// crossValidateLeastSquares returns the mean error of predicting each part of the rows from the others.
func (s sample) crossValidateLeastSquares(x [][]float64) float64 {
	total := 0.0
	for k, heldOut := range s.parts {
		others := stats.AllBut(s.parts, k)
		line := s.leastSquares(stats.Pick(x, others), stats.Pick(s.labels, others))
		for _, i := range heldOut {
			total += errorOf(s.yesNo, s.labels[i], line.Predict(x[i]))
		}
	}
	return total / float64(len(x))
}

// withLink makes a regression on a yes or no give probabilities. It leaves any other as it is.
func (s sample) withLink(line logs.Linear, x [][]float64, y []float64) logs.Linear {
	if !s.yesNo {
		return line
	}
	fitted := make([]float64, len(x))
	for i, row := range x {
		fitted[i] = line.Predict(row)
	}
	line.Link = fitLink(fitted, y, logs.Link{Intercept: -2, Slope: 4}) // This prior is the identity near one half.
	return line
}

// boost fits boosted trees. It also returns their error in cross-validation.
func (s sample) boost(treeSeed uint64) (*trees.Model, float64) {
	x := s.table(logs.Evidence.ForTrees)
	if s.yesNo {
		return trees.FitClassifier(x, s.labels, s.parts, treeSeed)
	}
	return trees.Fit(x, s.labels, s.parts, treeSeed)
}
