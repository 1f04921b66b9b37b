package sciedbert

import (
	"math"
	"testing"
)

func TestAnUnknownMethodOrMetricIsAnError(t *testing.T) {
	r := &Result{Agreements: []Agreement{
		{Method: MethodModel, Item: "a", Metrics: map[string]float64{MetricAccuracy: 0.5, MetricQWK: 0.25}},
		{Method: MethodModel, Item: "b", Metrics: map[string]float64{MetricAccuracy: 1}},
		{Method: MethodTFIDF, Item: "a", Metrics: map[string]float64{MetricAccuracy: 0}},
	}}
	for metric, want := range map[string]float64{MetricAccuracy: 0.75, MetricQWK: 0.25} {
		if got, err := r.LookupMean(MethodModel, metric); got != want || err != nil {
			t.Errorf("the mean %s is %v (%v), want %v", metric, got, err, want)
		}
	}
	_, err := r.LookupMean("unknown", MetricQWK)
	wantError(t, err, `no method "unknown"; it has model, tfidf`)
	_, err = r.LookupMean(MethodTFIDF, MetricQWK)
	wantError(t, err, `tfidf has no metric "qwk"; it has accuracy`)
	_, err = new(Result).LookupMean(MethodModel, MetricQWK)
	wantError(t, err, "no test answers")
	if mean := r.Mean("unknown", MetricQWK); !math.IsNaN(mean) {
		t.Errorf("Mean gave %v, want NaN", mean)
	}
}
