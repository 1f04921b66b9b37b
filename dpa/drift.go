package dpa

import (
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/logs"
)

// summariseTests describes the scored students by their held-out predictions, for a new log to be compared with.
func (o *outcomeData) summariseTests(m *logs.Model, predictions []Prediction) *drift.Summary {
	summary := &drift.Summary{}
	var scores []Score
	for _, p := range predictions {
		scores = append(scores, p.Score)
	}
	for _, i := range logs.LatestTests(scores) {
		h := o.log.History(scores[i].Student)
		h.TakenAt, h.Profile = scores[i].TakenAt, scores[i].Profile
		m.Summarise(summary, h, predictions[i].Value)
	}
	return summary
}
