package logs

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const prior = 0.35
	Methods.Add(entry{
		Info: method.Info{
			Name:  "forecast",
			About: "a regression on what the student is expected to do next",
			Needs: method.Encoder | method.Forecasts,
		},
		For: func(t method.Scalar) (fitter, float64) { return selfTested(ridge{t}.fitForecast), prior },
		New: func() fitted { return &forecast{} },
	})
}

// forecast is a line through the summaries and the forecasts. Those are so few that a few labels can weigh them.
type forecast struct{ linear.Dense }

func forForecast(e Evidence) []float64 { return slices.Concat(e.Summaries, e.Forecasts) }

func (f *forecast) Predict(e Evidence) float64 { return f.Dense.Predict(forForecast(e)) }
func (f *forecast) check(e Evidence) error     { return f.Check(len(forForecast(e))) }

func (r ridge) fitForecast(_ context.Context, train Set) (fitted, []float64, error) {
	penalties := besideSummaries(train, evenly(len(train.Cases[0].Input.Forecasts)))
	line, heldOut := r.fit(train, forForecast, penalties)
	return &forecast{line}, heldOut, nil
}
