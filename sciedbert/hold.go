package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// holdUnready holds each item of the first fold's model that misses the usual bars in its test, so that people score
// its answers. If the answers were too few for any test, it holds every item.
func (r *Result) holdUnready(m *answers.Model, wantedTest bool) {
	if wantedTest && len(r.Predictions) == 0 {
		m.HoldAll()
	}
	isUnordered := func(it *answers.Item) bool { return !it.Ordered() }
	if slices.ContainsFunc(m.Items, isUnordered) { // The bars are for scores that have an order.
		return
	}
	own := lists.Filter(r.Agreements, func(a Agreement) bool { return a.Method == MethodModel })
	for name, folds := range lists.GroupBy(own, func(a Agreement) string { return a.Item }) {
		mean := func(metric string) metrics.Value {
			return metrics.Value((&Result{Agreements: folds}).Mean(MethodModel, metric))
		}
		agreement := metrics.Agreement{QWK: mean(MetricQWK), SMD: mean(MetricSMD), Degradation: mean(MetricDegradation)}
		if !agreement.MeetsBars() {
			m.HoldItem(name)
		}
	}
	for i := range r.Predictions {
		m.Flag(&r.Predictions[i].Model)
	}
}
