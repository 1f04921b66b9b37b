package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/eval/trees"
	"github.com/edscore-go/edscore/internal/logs"
)

// regressions says which summaries each baseline but the boosted one regresses on, simplest first.
var regressions = []struct {
	name  string
	reads func(summary int) bool
}{
	{"mean", func(int) bool { return false }},
	{"percent-correct", func(j int) bool { return j == logs.SummaryCorrect || j == logs.SummaryLength }},
	{"rasch", func(j int) bool { return j == logs.SummaryAbility }},
	{"linear", func(int) bool { return true }},
}

// sample is the labelled examples that something is fitted to.
type sample struct {
	evidence []logs.Evidence
	labels   []float64
	yesNo    bool
	// parts divides its rows by student, for cross-validation.
	parts [][]int
}

// miss returns the error by which methods are compared: the absolute one, or for a yes or no the Brier score.
func miss(yesNo bool, truth, predicted float64) float64 {
	if yesNo {
		return metrics.Brier(truth, predicted)
	}
	return math.Abs(predicted - truth)
}

func meanMiss(yesNo bool, truth, predicted []float64) (mean float64) {
	for i := range truth {
		mean += miss(yesNo, truth[i], predicted[i]) / float64(len(truth))
	}
	return mean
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
	return s.linked(fitRidge(x, s.labels, s.parts, len(s.evidence[0].Summaries)), x, s.labels)
}

func (s sample) leastSquares(x [][]float64, y []float64) logs.Linear {
	return s.linked(newRegression(x, y, len(x[0])).solve(leastSquares), x, y)
}

// linked makes a regression on a yes or no give probabilities.
func (s sample) linked(l logs.Linear, x [][]float64, y []float64) logs.Linear {
	if !s.yesNo {
		return l
	}
	fitted := make([]float64, len(x))
	for i, row := range x {
		fitted[i] = l.Predict(row)
	}
	l.Link = fitLink(fitted, y, logs.Link{Intercept: -2, Slope: 4}) // near one half, that changes nothing
	return l
}

func (s sample) boost(from uint64) (*trees.Model, float64) {
	fit := trees.Fit
	if s.yesNo {
		fit = trees.FitClassifier
	}
	return fit(s.table(logs.Evidence.ForTrees), s.labels, s.parts, from)
}

// fitBaselines returns every baseline, and the index of the one with the lowest error in cross-validation.
func fitBaselines(s sample, from uint64) (baselines []*logs.Baseline, best int) {
	var errors []float64
	for _, r := range regressions {
		x := s.table(func(e logs.Evidence) []float64 {
			row := make([]float64, len(e.Summaries)) // a constant input gets no weight
			for j := range row {
				if r.reads(j) {
					row[j] = e.Summaries[j]
				}
			}
			return row
		})
		total := 0.0
		for k, out := range s.parts {
			in := without(s.parts, k)
			l := s.leastSquares(stats.Pick(x, in), stats.Pick(s.labels, in))
			for _, i := range out {
				total += miss(s.yesNo, s.labels[i], l.Predict(x[i]))
			}
		}
		baselines = append(baselines, &logs.Baseline{Name: r.name, Linear: s.leastSquares(x, s.labels)})
		errors = append(errors, total/float64(len(x)))
	}
	boosted := &logs.Baseline{Name: "boosted", Linear: baselines[0].Linear} // which is all that one student allows
	if len(s.parts) > 0 {
		model, heldOutError := s.boost(from)
		boosted, errors = &logs.Baseline{Name: "boosted", Trees: model}, append(errors, heldOutError)
	}
	return append(baselines, boosted), slices.Index(errors, slices.Min(errors))
}
