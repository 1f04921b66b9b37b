package present

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// WriteLogPredictions writes predictions.csv, from each arm's first repeat.
func WriteLogPredictions(w io.Writer, study *evidence.Study[*evidence.Logs]) error {
	others := evidence.LogMethods[1:]
	s := newSheet(w, slices.Concat(
		[]string{"arm", "fold", "student", "taken_at", "score", "prediction", "low", "high", "interactions"},
		methodColumns(others),
		[]string{"outcome"},
	)...)
	for _, arm := range study.Trained {
		for _, outcome := range arm.First.Outcomes {
			for _, p := range outcome.Predictions {
				s.add(logCells(arm.Name, outcome, p, others, arm.First.TimeUnit)...)
			}
		}
	}
	return s.flush()
}

func logCells(
	arm string, outcome *evidence.Outcome, p dpa.Prediction, others []evidence.Method, unit time.Duration,
) []any {
	if outcome.IsProbability() { // which has no interval
		p.Low = math.NaN()
		p.High = math.NaN()
	}
	test := p.Score
	takenAt := history.Cell(test.TakenAt, unit)
	cells := []any{arm, test.Fold, test.Student, takenAt, test.Value, p.Value, p.Low, p.High, p.Interactions}
	for _, method := range others {
		value, ok := p.Methods[string(method)]
		if !ok {
			value = math.NaN()
		}
		cells = append(cells, value)
	}
	return append(cells, outcome.Name)
}
