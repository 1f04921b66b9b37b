package dpa

import (
	"cmp"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
)

// recordTest keeps in a saved outcome how it did, and what its students were like, for new ones to be compared with.
func (o *outcomeData) recordTest(m *logs.Model, saved *logs.Outcome, tested Outcome) {
	saved.Figures = cmp.Or(tested.Forward, &tested).figures()
	saved.Tested = &drift.Summary{}
	var scores []Score
	for _, p := range tested.Predictions {
		scores = append(scores, p.Score)
	}
	for _, i := range logs.LatestTests(scores) {
		h := o.log.History(scores[i].Student)
		h.TakenAt = scores[i].TakenAt
		h.Profile = scores[i].Profile
		h.Outcome = o.name
		m.Summarise(saved.Tested, h, tested.Predictions[i].Value)
	}
}

func (o *Outcome) figures() metrics.Figures {
	forecasts := make([]metrics.Forecast, len(o.Predictions))
	for i, p := range o.Predictions {
		forecasts[i] = logs.Forecast(p.Score.Student, p.Estimate, p.Score.Value)
	}
	return metrics.MeasureForecasts(forecasts, o.Kind != KindScore)
}
