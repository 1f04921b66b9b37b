package metrics

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Over many samples, a figure should vary as much as its standard error says, although a student's forecasts are alike.
func TestStandardErrorsMatchTheSpreadOfSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	values, errors := map[string][]float64{}, map[string][]float64{}
	for range 400 {
		var forecasts []Forecast
		var truths, probabilities []float64
		for student := range 100 {
			p := rng.Float64()
			f := Forecast{Student: strconv.Itoa(student), Predicted: math.Round(10*p) / 10}
			f.Truth = stats.Indicator(rng.Float64() < p)
			forecasts = append(forecasts, f, f, f)
			truths = append(truths, f.Truth)
			probabilities = append(probabilities, f.Predicted)
		}
		figures := MeasureForecasts(forecasts, true)
		if want := Rank(truths, probabilities).AUC(); math.Abs(figures[FigureAUC].Value-want) > 1e-9 {
			t.Fatalf("the AUC is %v, want %v", figures[FigureAUC].Value, want)
		}
		for name, figure := range figures {
			values[name] = append(values[name], figure.Value)
			errors[name] = append(errors[name], figure.Error)
		}
	}
	for _, name := range []string{FigureAUC, FigureBrier, FigureBias, FigureMAE} {
		if ratio := stat.Mean(errors[name], nil) / stat.StdDev(values[name], nil); !(math.Abs(ratio-1) < 0.12) {
			t.Errorf("the standard error of %s is %.2f times its spread", name, ratio)
		}
	}
}
