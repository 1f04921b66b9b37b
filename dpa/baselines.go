package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/trees"
	"github.com/edscore-go/edscore/internal/logs"
)

// regressions has the summaries that each baseline but the boosted one regresses on, simplest first.
var regressions = []struct {
	name   string
	inputs []int
}{
	{"mean", nil},
	{"percent-correct", []int{logs.SumCorrect, logs.SumLength}},
	{"rasch", []int{logs.SumAbility}},
	{"linear", []int{logs.SumCorrect, logs.SumLength, logs.SumAbility, logs.SumRecentAbility, logs.SumRecentCorrect, logs.SumPace, logs.SumGap}},
}

// sample is the labelled examples that something is fitted to.
type sample struct {
	evidence []logs.Evidence
	labels   []float64
	// parts divides its rows by student, for cross-validation.
	parts [][]int
}

// table returns a row of inputs for each example.
func (s sample) table(inputs func(logs.Evidence) []float64) [][]float64 {
	x := make([][]float64, len(s.evidence))
	for i, e := range s.evidence {
		x[i] = inputs(e)
	}
	return x
}

// fitBaselines returns every baseline, and the index of the one with the lowest error in cross-validation.
func fitBaselines(s sample, from uint64) (baselines []*logs.Baseline, best int) {
	var errors []float64
	for _, r := range regressions {
		x := s.table(func(e logs.Evidence) []float64 {
			row := make([]float64, logs.SummaryCount) // a constant input gets no weight
			for _, j := range r.inputs {
				row[j] = e.Summaries[j]
			}
			return row
		})
		total := 0.0
		for k, out := range s.parts {
			in := without(s.parts, k)
			l := newRegression(pick(x, in), pick(s.labels, in)).solve(leastSquares)
			for _, i := range out {
				total += math.Abs(l.Predict(x[i]) - s.labels[i])
			}
		}
		baselines = append(baselines, &logs.Baseline{Name: r.name, Linear: newRegression(x, s.labels).solve(leastSquares)})
		errors = append(errors, total/float64(len(x)))
	}
	boosted := &logs.Baseline{Name: "boosted", Linear: baselines[0].Linear} // which is all that one student allows
	if len(s.parts) > 0 {
		model, miss := trees.Fit(s.table(logs.Evidence.ForTrees), s.labels, s.parts, from)
		boosted, errors = &logs.Baseline{Name: "boosted", Trees: model}, append(errors, miss)
	}
	return append(baselines, boosted), slices.Index(errors, slices.Min(errors))
}
