package logs

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/trees"
)

func init() {
	Methods.Add(entry{
		Info: method.Info{Name: "boosted", About: "gradient-boosted trees", Baseline: true, Needs: method.Counts},
		For:  func(t method.Scalar) (fitter, float64) { return boosting{t}, baselinePrior },
		New:  func() fitted { return &Boosted{} },
	})
}

type boosting struct{ target method.Scalar }

func (m boosting) Fit(_ context.Context, train Set) (fitted, error) {
	return Boost(m.target, train), nil
}

// Boosted is trees on the summaries, the counts and the moment.
type Boosted struct {
	trees.Model
	heldOutError float64
}

// Boost fits as many trees as cross-validation favours.
func Boost(target method.Scalar, train Set) *Boosted {
	parts := train.Parts()
	if len(parts) == 0 { // With a single student, no tree can be tested.
		return &Boosted{Model: trees.Model{Base: stat.Mean(train.Labels(), nil)}, heldOutError: math.Inf(1)}
	}
	fit := trees.Fit
	if target.IsProbability() {
		fit = trees.FitClassifier
	}
	x := lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return forTrees(c.Input) })
	model, heldOutError := fit(x, train.Labels(), parts, train.Seed)
	return &Boosted{Model: *model, heldOutError: heldOutError}
}

func forTrees(e Evidence) []float64 { return slices.Concat(e.Summaries, e.Counts, e.Moment) }

func (b *Boosted) Predict(e Evidence) float64 { return b.Model.Predict(forTrees(e)) }
func (b *Boosted) HeldOutError() float64      { return b.heldOutError }
func (b *Boosted) check(e Evidence) error     { return b.Check(len(forTrees(e))) }
