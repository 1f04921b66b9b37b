package present

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// WriteLogPredictions writes predictions.csv, from each arm's first repeat.
func WriteLogPredictions(w io.Writer, study *evidence.Study[*evidence.Logs]) error {
	var others []evidence.Method
	for _, arm := range study.Trained {
		for _, outcome := range arm.First.Outcomes {
			others = lists.AppendNew(others, outcome.Compared()[1:]...)
		}
	}
	s := newSheet(w, slices.Concat(
		[]string{"arm", "fold", "student", "taken_at", "score", "prediction", "low", "high", "interactions"},
		others,
		[]string{"outcome"},
	)...)
	for _, arm := range study.Trained {
		for _, outcome := range arm.First.Outcomes {
			for _, p := range outcome.Cases {
				s.add(logCells(arm.Name, outcome, p, others, arm.First.TimeUnit)...)
			}
		}
	}
	return s.flush()
}

func logCells(
	arm string,
	outcome *evidence.Outcome,
	c heldout.Case,
	others []evidence.Method,
	unit time.Duration,
) []any {
	p := c.Model()
	if outcome.IsProbability() { // which has no interval
		p.Low = math.NaN()
		p.High = math.NaN()
	}
	cells := []any{arm, c.Fold, c.Student, history.Cell(c.At, unit), c.Truth.Value, p.Value, p.Low, p.High, c.Length}
	for _, method := range others {
		other, ok := c.By[method]
		if !ok {
			other.Value = math.NaN()
		}
		cells = append(cells, other.Value)
	}
	return append(cells, outcome.Name)
}
