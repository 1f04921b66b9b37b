package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const prior = 0.2
	Methods.Add(entry{
		Info: method.Info{Name: "ridge", About: "a ridge regression on summaries of a history"},
		For:  func(t method.Scalar) (fitter, float64) { return selfTested(ridge{t}.fitSummaries), prior },
		New:  func() fitted { return &regression{} },
	})
}

// ridge fits regressions whose inputs begin with the summaries.
type ridge struct{ target method.Scalar }

func (r ridge) fitSummaries(_ context.Context, train Set) (fitted, []float64, error) {
	grid := []summaryPenalties{{1, 1000}, {1, 100}, {1, 10}, {1, 1}, {30, 1000}, {30, 100}}
	penalties := lists.Map(grid, func(p summaryPenalties) linear.Penalties { return p.of })
	line, heldOut := r.fit(train, func(e Evidence) []float64 { return e.Summaries }, penalties)
	return &regression{line}, heldOut, nil
}

// summaryPenalties has one for percent correct and ability, and one for the other summaries. The first is usually
// slight, so that with few labels a regression falls back on those two rather than on the mean.
type summaryPenalties struct{ main, others float64 }

func (p summaryPenalties) of(summary int) float64 {
	if summary == SummaryCorrect || summary == SummaryAbility {
		return p.main
	}
	return p.others
}

// strengths are the penalties to try on some inputs, as multiples of the total of their variances.
var strengths = []float64{30, 10, 3, 1, 0.1}

// besideSummaries returns penalties to try for the summaries and some inputs after them. Each of scales has, for
// each of those inputs, the total of their variances as a multiple of its own.
func besideSummaries(train Set, scales ...[]float64) (all []linear.Penalties) {
	summaries := len(train.Cases[0].Input.Summaries)
	for _, onSummaries := range []summaryPenalties{{1e4, 1e4}, {1, 1000}, {100, 100}, {1, 10}} {
		for _, strength := range strengths {
			for _, scale := range scales {
				all = append(all, func(input int) float64 {
					if input < summaries {
						return onSummaries.of(input)
					}
					return strength * scale[input-summaries]
				})
			}
		}
	}
	return all
}

// evenly returns the scale by which so many inputs count the same, whatever their spreads.
func evenly(inputs int) []float64 { return slices.Repeat([]float64{float64(inputs)}, inputs) }

// fit returns the regression, and its held-out predictions.
func (r ridge) fit(train Set, inputs func(Evidence) []float64, penalties []linear.Penalties) (linear.Dense, []float64) {
	x := lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return inputs(c.Input) })
	y := train.Labels()
	candidates := linear.Candidates{X: x, Y: y, Units: train.Units(), Parts: train.Parts(), Penalties: penalties}
	line, heldOut := candidates.Average()
	if line.Link = r.target.Link(heldOut, y); line.Link != nil {
		heldOut = lists.Map(heldOut, line.Link.Apply)
	}
	return line, heldOut
}
