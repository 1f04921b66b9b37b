package logs

import (
	"context"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

func init() {
	const prior = 0.8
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

// forecast is a line through the forecasts alone. They are so few that a few labels can weigh them, and a summary that
// suits those labels by chance can't lead it astray.
type forecast struct{ linear.Dense }

func (f *forecast) Predict(e Evidence) float64 { return f.Dense.Predict(e.Forecasts) }
func (f *forecast) check(e Evidence) error     { return f.Check(len(e.Forecasts)) }

func (r ridge) fitForecast(_ context.Context, train Set) (fitted, []float64, error) {
	inputs := float64(len(train.Cases[0].Input.Forecasts))
	penalties := lists.Map(strengths, func(strength float64) linear.Penalties {
		return func(int) float64 { return strength * inputs }
	})
	line, heldOut := r.fit(train, func(e Evidence) []float64 { return e.Forecasts }, penalties)
	return &forecast{line}, heldOut, nil
}
