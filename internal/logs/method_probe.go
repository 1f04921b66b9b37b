package logs

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const prior = 0.3
	Methods.Add(entry{
		Info: method.Info{Name: "probe", About: "a regression on the frozen encoder's state", Needs: method.Encoder},
		For:  func(t method.Scalar) (fitter, float64) { return selfTested(ridge{t}.fitProbe), prior },
		New:  func() fitted { return &probe{} },
	})
}

// probe is a line through the summaries and the frozen encoder's pooled state.
type probe struct{ linear.Dense }

func forProbe(e Evidence) []float64 { return slices.Concat(e.Summaries, e.Pooled) }

func (p *probe) Predict(e Evidence) float64 { return p.Dense.Predict(forProbe(e)) }
func (p *probe) check(e Evidence) error     { return p.Check(len(forProbe(e))) }

// fitProbe tries the state both as it is and standardised. Some objectives make what matters vary most, and some don't.
func (r ridge) fitProbe(_ context.Context, train Set) (fitted, []float64, error) {
	variances := make([]float64, len(train.Cases[0].Input.Pooled))
	for j := range variances {
		column := lists.Map(train.Cases, func(c method.Case[Evidence]) float64 { return c.Input.Pooled[j] })
		variances[j] = stat.PopVariance(column, nil) + 1e-9
	}
	total := floats.Sum(variances)
	asItIs := lists.Map(variances, func(variance float64) float64 { return min(total/variance, 1e6) })

	line, heldOut := r.fit(train, forProbe, besideSummaries(train, asItIs, evenly(len(variances))))
	return &probe{line}, heldOut, nil
}
