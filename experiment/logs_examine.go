package experiment

import (
	"context"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// examine has the saved model explain some of the tested students' predictions, for each outcome that has scores.
func (p *logPipeline) examine(ctx context.Context, model string, found *evidence.Logs) error {
	predictor, err := predict.Open(model)
	if err != nil {
		return err
	}
	defer predictor.Close()
	for _, outcome := range found.Outcomes {
		if outcome.Kind == dpa.KindNextAnswer {
			continue
		}
		explanations, err := predictor.Explain(ctx, p.sampleHistories(outcome.Predictions))
		if err != nil {
			return err
		}
		outcome.Drivers = evidence.Drivers(explanations)
	}
	return nil
}

// sampleHistories picks evenly among the tested students, and fewer of them if their histories are long.
func (p *logPipeline) sampleHistories(predictions []dpa.Prediction) []dpa.History {
	const mostStudents, mostInteractions = 100, 10_000
	interactions := 0
	for _, prediction := range predictions {
		interactions += prediction.Interactions
	}
	stride := 1 + max(len(predictions)/mostStudents, interactions/mostInteractions)
	var histories []dpa.History
	for i := 0; i < len(predictions); i += stride {
		score := predictions[i].Score
		history := p.data.Log.History(score.Student)
		history.TakenAt = score.TakenAt
		history.Profile = score.Profile
		history.Outcome = score.Outcome
		histories = append(histories, history)
	}
	return histories
}
