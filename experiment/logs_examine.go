package experiment

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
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
		if outcome.Kind == heldout.NextAnswer {
			continue
		}
		explanations, err := predictor.Explain(ctx, p.sampleHistories(outcome.Cases))
		if err != nil {
			return err
		}
		outcome.Drivers = evidence.Drivers(lists.Map(explanations, factorsOf))
	}
	return nil
}

func factorsOf(e predict.Explanation) []evidence.Factor {
	return lists.Map(e.Factors, func(f predict.Factor) evidence.Factor {
		return evidence.Factor{Name: f.Name, Effect: f.Effect}
	})
}

// sampleHistories picks evenly among the tested students, and fewer of them if their histories are long.
func (p *logPipeline) sampleHistories(cases []heldout.Case) []dpa.History {
	const mostStudents, mostInteractions = 100, 10_000
	interactions := 0
	for _, c := range cases {
		interactions += c.Length
	}
	stride := 1 + max(len(cases)/mostStudents, interactions/mostInteractions)
	scores := slices.Concat(p.data.Test, p.data.Scores)
	var histories []dpa.History
	for i := 0; i < len(cases); i += stride {
		c := cases[i]
		isOwn := func(s dpa.Score) bool { return s.Student == c.Student && s.TakenAt.Equal(c.At) }
		history := p.data.Log.History(c.Student)
		history.TakenAt = c.At
		history.Profile = scores[slices.IndexFunc(scores, isOwn)].Profile
		history.Outcome = c.Target
		histories = append(histories, history)
	}
	return histories
}
