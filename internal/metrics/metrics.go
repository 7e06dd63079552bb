// Package metrics holds what Earshot counts for Prometheus. No label holds anything that an agent wrote.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// What one process has done since it started.
var (
	Submissions = counter("submissions_total", "Reports and observations stored.", "kind", "via")
	Refusals    = counter("refusals_total", "HTTP requests refused, by route and error code.", "route", "error")
	Deliveries  = counter("delivery_calls_total", "Calls to destinations, by outcome.", "destination", "outcome")
	Calls       = counter("gateway_calls_total", "Tool calls through the gateway, by outcome.", "deployment", "outcome")
	Spans       = counter("spans_total", "Spans that the API exported, by what became of them.", "outcome")

	LanguageModelCalls  = counter("language_model_calls_total", "Questions for the language model, by outcome.", "outcome")
	LanguageModelTokens = counter("language_model_tokens_total", "Tokens that the language model counted.", "direction")

	CallSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: namespace, Name: "gateway_call_seconds", Help: "How long tool calls took.", Buckets: buckets,
	}, []string{"deployment"})
	TriageSeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Namespace: namespace, Name: "triage_seconds", Help: "From a report's arrival to its triage.", Buckets: buckets,
	})
)

const namespace = "earshot"

var buckets = []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120, 600}

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
}
