package dpa

import (
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
)

// summariseTest keeps in a saved outcome how it did on some cases, and what their students were like, for new ones to
// be compared with.
func (o *outcomeData) summariseTest(m *logs.Model, saved *logs.Outcome, tested []heldout.Case) {
	saved.Figures = figuresOf(tested, o.target)
	saved.Tested = &drift.Summary{}
	scores := o.scores[len(o.scores)-len(tested):]
	for _, i := range logs.LatestTests(scores) {
		h := o.log.History(scores[i].Student)
		h.TakenAt = scores[i].TakenAt
		h.Profile = scores[i].Profile
		h.Outcome = o.name
		m.Summarise(saved.Tested, h, tested[i].Model().Value)
	}
}

func figuresOf(cases []heldout.Case, target method.Scalar) metrics.Figures {
	forecasts := lists.Map(cases, func(c heldout.Case) metrics.Forecast {
		p := c.Model()
		return logs.Forecast(c.Unit, logs.Estimate{Value: p.Value, Low: p.Low, High: p.High}, c.Truth.Value)
	})
	return metrics.MeasureForecasts(forecasts, target.IsProbability())
}
