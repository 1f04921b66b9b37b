package dpa

import (
	"context"
	"errors"
	"testing"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/simulate"
)

// These phases take no step of the training loop, so each must look at the context for itself.
func TestThePhasesAroundTrainingCanBeCancelled(t *testing.T) {
	t.Parallel()
	var data Data
	world := simulate.New(1, 30)
	for i := range 30 {
		h, score := world.Student(i)
		data.Histories = append(data.Histories, h)
		data.Scores = append(data.Scores, score)
	}
	p, err := newPlan(t.Context(), schedule.NewNotes(nil), data, Config{NextAnswer: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	next, err := p.next.read(t.Context(), p.codebook, &logs.Curriculum{Habits: logs.Habits{Memory: 1}})
	if err != nil {
		t.Fatal(err)
	}
	outcome := p.outcomes[0]

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, errReading := p.next.read(cancelled, p.codebook, &logs.Curriculum{Habits: logs.Habits{Memory: 1}})
	_, errGathering := outcome.gatherEvidence(cancelled, logs.NewCounter(p.codebook, &outcome.Examples), nil, 0)
	for phase, err := range map[string]error{
		"reading the answers":     errReading,
		"fitting the regressions": next.fitRegressions(cancelled),
		"cross-fitting":           next.setPriors(cancelled),
		"gathering evidence":      errGathering,
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", phase, err)
		}
	}
}
