package logs

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/trees"
)

func init() {
	Methods.Add(entry{
		Info: method.Info{Name: "boosted", About: "gradient-boosted trees", Baseline: true, Needs: method.Counts},
		For:  func(t method.Scalar) (fitter, float64) { return selfTested(boosting{t}.fit), baselinePrior },
		New:  func() fitted { return &Boosted{} },
	})
}

type boosting struct{ target method.Scalar }

func (m boosting) fit(_ context.Context, train Set) (fitted, []float64, error) {
	boosted, heldOut := Boost(m.target, train)
	return boosted, heldOut, nil
}

// Boosted is trees on the summaries, the counts and the moment.
type Boosted struct{ trees.Model }

// Boost fits as many trees as cross-validation favours, and returns its held-out predictions too.
func Boost(target method.Scalar, train Set) (*Boosted, []float64) {
	parts := train.Parts()
	if len(parts) == 0 { // With a single student, no tree can be tested.
		return &Boosted{Model: trees.Model{Base: stat.Mean(train.Labels(), nil)}}, nil
	}
	fit := trees.Fit
	if target.IsProbability() {
		fit = trees.FitClassifier
	}
	x := lists.Map(train.Cases, func(c method.Case[Evidence]) []float64 { return forTrees(c.Input) })
	model, heldOut := fit(x, train.Labels(), parts, train.Seed)
	return &Boosted{Model: *model}, heldOut
}

func forTrees(e Evidence) []float64 { return slices.Concat(e.Summaries, e.Counts, e.Moment) }

func (b *Boosted) Predict(e Evidence) float64 { return b.Model.Predict(forTrees(e)) }
func (b *Boosted) check(e Evidence) error     { return b.Check(len(forTrees(e))) }
