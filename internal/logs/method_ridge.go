package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const probePrior, ridgePrior = 0.2, 0.35
	Methods.Add(entry{
		Info: method.Info{Name: "probe", About: "a regression on the frozen encoder's state", Needs: method.Encoder},
		For:  func(t method.Scalar) (fitter, float64) { return probing{t}, probePrior },
		New:  func() fitted { return &probe{} },
	})
	Methods.Add(entry{
		Info: method.Info{Name: "ridge", About: "a ridge regression on summaries of a history"},
		For:  func(t method.Scalar) (fitter, float64) { return ridge{t}, ridgePrior },
		New:  func() fitted { return &regression{} },
	})
}

type ridge struct{ target method.Scalar }

func (m ridge) Fit(_ context.Context, train Set) (fitted, error) {
	return &regression{fitRidge(m.target, train, func(e Evidence) []float64 { return e.Summaries })}, nil
}

type probing struct{ target method.Scalar }

func (m probing) Fit(_ context.Context, train Set) (fitted, error) {
	return &probe{fitRidge(m.target, train, forProbe)}, nil
}

// probe is a line through the summaries and the frozen encoder's pooled state.
type probe struct{ linear.Dense }

func forProbe(e Evidence) []float64 { return slices.Concat(e.Summaries, e.Pooled) }

func (p *probe) Predict(e Evidence) float64 { return p.Dense.Predict(forProbe(e)) }
func (p *probe) check(e Evidence) error     { return p.Check(len(forProbe(e))) }

// fitRidge regresses on inputs that begin with the summaries. It chooses its penalties by cross-validation.
func fitRidge(target method.Scalar, train Set, inputs func(Evidence) []float64) linear.Dense {
	x := lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return inputs(c.Input) })
	y := train.Labels()
	grid := penaltyGrid(len(train.Cases[0].Input.Summaries), len(x[0]))
	squaredErrors := make([]float64, len(grid))
	parts := train.Parts()
	for k, heldOut := range parts {
		others := stats.AllBut(parts, k)
		equations := linear.NewNormal(stats.Pick(x, others), stats.Pick(y, others))
		for g, penalty := range grid {
			line := equations.Solve(penalty)
			for _, i := range heldOut {
				residual := line.Predict(x[i]) - y[i]
				squaredErrors[g] += residual * residual
			}
		}
	}
	line := linear.NewNormal(x, y).Solve(grid[slices.Index(squaredErrors, slices.Min(squaredErrors))])
	line.Link = target.Link(lists.Map(x, line.Predict), y)
	return line
}

// penaltyGrid lists the penalties to try, the strongest first. Percent correct and ability have little, so with few
// labels a regression falls back on those two rather than on the mean.
func penaltyGrid(summaries, inputs int) (grid []func(input int) float64) {
	onOthers := []float64{1e6, 1e4, 3000, 1000, 300, 100, 30, 10}
	if inputs == summaries {
		onOthers = onOthers[:1]
	}
	for _, onSummary := range []float64{1000, 100, 10, 1} {
		for _, onOther := range onOthers {
			grid = append(grid, func(input int) float64 {
				switch {
				case input == SummaryCorrect || input == SummaryAbility:
					return 1
				case input < summaries:
					return onSummary
				}
				return onOther
			})
		}
	}
	return grid
}
