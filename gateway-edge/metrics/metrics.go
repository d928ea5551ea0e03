// Package metrics is one node's figures for Prometheus. Counting costs an atomic addition, and all else
// is looked up when it is scraped. No label names an organization, a person or a Gateway.
package metrics

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Path is where the figures are served.
const Path = "/metrics"

// Metrics is the figures of one node.
type Metrics struct {
	// Handler serves them to anyone who can reach it.
	Handler http.Handler

	commits  prometheus.Histogram
	steps    []prometheus.Counter // By kind.
	refusals *prometheus.CounterVec
	calls    *prometheus.CounterVec
}

// New makes a node's figures. activeActors gives how many actors are in memory.
func New(model *projections.Model, activeActors func() int) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), census{model})
	add := promauto.With(registry)
	m := &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 2}),
		commits: add.NewHistogram(prometheus.HistogramOpts{
			Name: "holdfast_commit_seconds", Help: "Time to store one group of records, sync included.", Buckets: prometheus.ExponentialBuckets(0.00025, 2, 16),
		}),
		refusals: add.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_refusals_total", Help: "Requests that were refused."}, []string{"edge", "reason"}),
		calls:    add.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_webhook_attempts_total", Help: "Attempts to call a webhook."}, []string{"outcome"}),
	}
	steps := add.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_delivery_steps_total", Help: "Things that happened to deliveries."}, []string{"step"})
	m.steps = make([]prometheus.Counter, len(holdfastv1.StepKind_name))
	for kind := 1; kind < len(m.steps); kind++ {
		m.steps[kind] = steps.WithLabelValues(label(holdfastv1.StepKind(kind), "STEP_KIND_"))
	}
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "holdfast_active_actors", Help: "Actors in memory."}, func() float64 { return float64(activeActors()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "holdfast_projection_lag_records", Help: "Journal entries that the read model has not yet written."}, func() float64 {
		position := model.Position() // First, so that it is not past the head.
		return float64(model.Head() - position)
	})
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "holdfast_projection_lag_seconds", Help: "About how long the oldest of them has waited."},
		func() float64 { return model.Lag().Seconds() })
	return m
}

func label(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}

// Committed counts one write to the journal.
func (m *Metrics) Committed(took time.Duration) { m.commits.Observe(took.Seconds()) }

// Stepped counts a stored step of a delivery.
func (m *Metrics) Stepped(kind holdfastv1.StepKind) {
	if kind > 0 && int(kind) < len(m.steps) {
		m.steps[kind].Inc()
	}
}

// Refused counts a refusal. Both words must come from the server's own short lists.
func (m *Metrics) Refused(edge, reason string) { m.refusals.WithLabelValues(edge, reason).Inc() }

// Called counts an attempt to call a webhook.
func (m *Metrics) Called(err error) {
	outcome := "delivered"
	if err != nil {
		outcome = "failed"
	}
	m.calls.WithLabelValues(outcome).Inc()
}

// Guarded serves the figures only to a caller with this bearer token.
func (m *Metrics) Guarded(token string) http.Handler {
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := sha256.Sum256([]byte(httpx.Bearer(r.Header))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "give the server's --metrics-token as a bearer token", http.StatusUnauthorized)
			return
		}
		m.Handler.ServeHTTP(w, r)
	})
}

var (
	gateways   = prometheus.NewDesc("holdfast_gateways", "Gateways by the state of their health.", []string{"state"}, nil)
	incidents  = prometheus.NewDesc("holdfast_open_incidents", "Gateways' incidents that are open.", nil, nil)
	deliveries = prometheus.NewDesc("holdfast_deliveries", "Unfinished deliveries by state.", []string{"state"}, nil)
)

// census reads the read model as it stands, so that a scrape still works when that has fallen behind.
type census struct{ model *projections.Model }

func (census) Describe(to chan<- *prometheus.Desc) { to <- gateways; to <- incidents; to <- deliveries }

func (c census) Collect(to chan<- prometheus.Metric) {
	counted, err := c.model.Census()
	if err != nil {
		to <- prometheus.NewInvalidMetric(gateways, err)
		return
	}
	for state := health.Unknown; state <= health.Offline; state++ {
		to <- prometheus.MustNewConstMetric(gateways, prometheus.GaugeValue, float64(counted.Gateways[state]), label(state, "HEALTH_STATE_"))
	}
	to <- prometheus.MustNewConstMetric(incidents, prometheus.GaugeValue, float64(counted.Gateways[health.Offline]))
	for state := delivery.Pending; state <= delivery.Offline; state++ {
		to <- prometheus.MustNewConstMetric(deliveries, prometheus.GaugeValue, float64(counted.Deliveries[state]), label(state, "DELIVERY_STATE_"))
	}
}
