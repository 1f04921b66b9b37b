package dpa

import (
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/logs"
)

// summariseTests describes the scored students by their held-out predictions, for a new log to be compared with.
func (d *dataset) summariseTests(m *logs.Model, predictions []Prediction) *drift.Summary {
	summary := &drift.Summary{}
	for _, i := range logs.LatestTests(d.scores) {
		h := d.corpus.log.History(d.scores[i].Student)
		h.TakenAt = d.scores[i].TakenAt
		m.Summarise(summary, h, predictions[i].Value)
	}
	return summary
}
