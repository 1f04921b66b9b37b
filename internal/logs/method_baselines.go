package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// baselinePrior is the weight of the best baseline.
const baselinePrior = 0.2

// The baselines that are least squares on some of the summaries, simplest first.
func init() {
	addLeastSquares(method.Info{Name: "mean", About: "the mean score", Constant: true}, func(int) bool { return false })
	addLeastSquares(
		method.Info{Name: "percent-correct", About: "a line through the share of right answers"},
		func(summary int) bool { return summary == SummaryCorrect || summary == SummaryLength })
	addLeastSquares(
		method.Info{Name: "rasch", About: "a line through each student's ability"},
		func(summary int) bool { return summary == SummaryAbility })
	addLeastSquares(
		method.Info{Name: "linear", About: "a regression on summaries of a history"},
		func(int) bool { return true })
}

func addLeastSquares(info method.Info, reads func(summary int) bool) {
	info.Baseline = true
	Methods.Add(entry{
		Info: info,
		For:  func(t method.Scalar) (fitter, float64) { return leastSquares{t, reads}, baselinePrior },
		New:  func() fitted { return &regression{} },
	})
}

type leastSquares struct {
	target method.Scalar
	reads  func(summary int) bool
}

func (m leastSquares) Fit(_ context.Context, train Set) (fitted, error) {
	const penalty = 1e-6 // It only settles inputs that repeat each other.
	x := lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 {
		row := slices.Clone(c.Input.Summaries)
		for j := range row {
			if !m.reads(j) {
				row[j] = 0 // A regression gives a constant input no weight.
			}
		}
		return row
	})
	line := linear.NewNormal(x, train.Labels()).Solve(func(int) float64 { return penalty })
	line.Link = m.target.Link(lists.Map(x, line.Predict), train.Labels())
	return &regression{line}, nil
}

// regression is a line through the summaries.
type regression struct{ linear.Dense }

func (r *regression) Predict(e Evidence) float64 { return r.Dense.Predict(e.Summaries) }
func (r *regression) check(e Evidence) error     { return r.Check(len(e.Summaries)) }
