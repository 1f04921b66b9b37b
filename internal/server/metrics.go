package server

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label whose values a client can choose, so it doesn't grow with the requests.
type metrics struct {
	registry                                  *prometheus.Registry
	requests, rows, reviews, reasons, reloads *prometheus.CounterVec
	seconds                                   *prometheus.HistogramVec
	versions                                  *prometheus.GaugeVec
}

func newMetrics(inProgress limiter) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	factory.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "edscore_requests_in_progress", Help: "Requests to models that are in progress."},
		func() float64 { return float64(len(inProgress)) },
	)
	return &metrics{
		registry: registry,
		requests: counter("edscore_requests_total", "Requests that have ended.", "route", "model", "status", "cause"),
		rows:     counter("edscore_rows_total", "Answers scored, or histories predicted from.", "model"),
		reviews:  counter("edscore_reviews_total", "Answers that a person should look at.", "model"),
		reasons:  counter("edscore_reasons_total", "Rows that were unusual for a reason.", "model", "reason"),
		reloads:  counter("edscore_reloads_total", "Attempts to load a model again.", "model", "outcome"),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "edscore_request_duration_seconds",
			Help:    "The time taken by requests that succeeded.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 16),
		}, []string{"route", "model"}),
		versions: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "edscore_model_info",
			Help: "1 for the version of each model that is being served.",
		}, []string{"model", "kind", "version"}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) countRequest(route string, x *exchange, took time.Duration) {
	var model, cause string
	if x.model != nil {
		model = x.model.name
	}
	if x.problem != nil {
		cause = x.problem.name
	} else {
		m.seconds.WithLabelValues(route, model).Observe(took.Seconds())
	}
	m.requests.WithLabelValues(route, model, strconv.Itoa(x.status), cause).Inc()
}

func (m *metrics) countRow(of *model, review bool, reasons fmt.Stringer) {
	m.rows.WithLabelValues(of.name).Inc()
	if review {
		m.reviews.WithLabelValues(of.name).Inc()
	}
	for _, reason := range reasonNames(reasons) {
		m.reasons.WithLabelValues(of.name, reason).Inc()
	}
}

func (m *metrics) countReload(model string, err error) {
	outcome := "loaded"
	if err != nil {
		outcome = "failed"
	}
	m.reloads.WithLabelValues(model, outcome).Inc()
}

func (m *metrics) setVersion(of *model) {
	m.versions.DeletePartialMatch(prometheus.Labels{"model": of.name})
	m.versions.WithLabelValues(of.name, of.Kind, of.Version).Set(1)
	// A rate needs its counter to exist before the first event.
	m.reloads.WithLabelValues(of.name, "failed")
	m.rows.WithLabelValues(of.name)
	m.reviews.WithLabelValues(of.name)
}
