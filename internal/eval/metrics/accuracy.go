package metrics

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// A Forecast is a prediction beside what happened.
type Forecast struct {
	// Student is the unit of chance: one student's forecasts are not independent.
	Student          string
	Truth, Predicted float64
	// Covered is set if the truth lay in the prediction's interval.
	Covered bool
}

// A Figure is a measurement with its standard error.
type Figure struct {
	Value float64 `json:"value"`
	Error float64 `json:"error"`
}

// Figures has those that are defined, by the names below.
type Figures map[string]Figure

// The names of [Figures].
const (
	FigureAUC      = "auc"
	FigureBrier    = "brier"
	FigureMAE      = "mae"
	FigureCoverage = "coverage"
	// FigureBias is the mean of the prediction less the truth.
	FigureBias = "bias"
)

// MeasureForecasts returns the figures of some scores with intervals, or else of some probabilities.
func MeasureForecasts(forecasts []Forecast, areProbabilities bool) Figures {
	figures := Figures{}
	add := func(name string, values []float64) {
		if f := meanByStudent(forecasts, values); Value(f.Value).Defined() && Value(f.Error).Defined() {
			figures[name] = f
		}
	}
	each := func(measure func(Forecast) float64) (values []float64) {
		for _, f := range forecasts {
			values = append(values, measure(f))
		}
		return values
	}
	add(FigureBias, each(func(f Forecast) float64 { return f.Predicted - f.Truth }))
	add(FigureMAE, each(func(f Forecast) float64 { return math.Abs(f.Predicted - f.Truth) }))
	if !areProbabilities {
		add(FigureCoverage, each(func(f Forecast) float64 { return stats.Indicator(f.Covered) }))
		return figures
	}
	add(FigureBrier, each(func(f Forecast) float64 { return Brier(f.Truth, f.Predicted) }))
	truths := each(func(f Forecast) float64 { return f.Truth })
	probabilities := each(func(f Forecast) float64 { return f.Predicted })
	add(FigureAUC, Rank(truths, probabilities).contributions())
	return figures
}

// meanByStudent returns the mean of a value for each forecast. Its standard error takes each student's together.
func meanByStudent(forecasts []Forecast, values []float64) Figure {
	n := float64(len(values))
	mean := floats.Sum(values) / n
	var students []string
	for _, f := range forecasts {
		students = append(students, f.Student)
	}
	units := rowsByCluster(students)
	squares := 0.0
	for _, rows := range units {
		excess := floats.Sum(stats.Pick(values, rows)) - mean*float64(len(rows))
		squares += excess * excess
	}
	correction := float64(len(units)) / float64(max(1, len(units)-1))
	return Figure{Value: mean, Error: math.Sqrt(squares*correction) / n}
}
