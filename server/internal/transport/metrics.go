package transport

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

type metrics struct {
	handler   http.Handler
	calls     *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newMetrics(t *Transport) *metrics {
	registry, db := prometheus.NewRegistry(), t.pipeline.DB
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	own := promauto.With(prometheus.WrapRegistererWithPrefix("teamboard_", registry))
	gauge := func(name, help string, read func() float64) {
		own.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	counter := func(name, help string, read func() float64) {
		own.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, read)
	}
	gauge("sockets", "Open WebSockets.", t.socketQuota.inUse)
	gauge("calls_open", "Calls and transfers under way, waiting ones too.", t.callQuota.inUse)
	gauge("log_head", "The last event that this server has read.", func() float64 { return float64(t.pipeline.Feed.Position().Head) })
	gauge("db_connections", "Connections in the pool.", func() float64 { return float64(db.Stat().TotalConns()) })
	gauge("db_connections_busy", "Connections of the pool that are in use.", func() float64 { return float64(db.Stat().AcquiredConns()) })
	counter("db_wait_seconds_total", "Time spent waiting for a connection.", func() float64 { return db.Stat().EmptyAcquireWaitTime().Seconds() })
	counter("db_queries_total", "Round trips to the database.", func() float64 { return float64(db.Queries()) })
	return &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		calls: own.NewCounterVec(prometheus.CounterOpts{Name: "calls_total", Help: "Calls by their outcome."},
			[]string{"operation", "transport", "code"}),
		durations: own.NewHistogramVec(prometheus.HistogramOpts{
			Name: "call_seconds", Help: "How long calls take, with any wait for work.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"operation"}),
	}
}

// serveMetrics takes the metrics token, which needs no database, or an owner's.
func (t *Transport) serveMetrics(c echo.Context) error {
	r := c.Request()
	if t.cfg.MetricsToken == "" || subtle.ConstantTimeCompare(call.HashToken(bearer(r)), call.HashToken(t.cfg.MetricsToken)) != 1 {
		req, _, err := t.identify(r)
		if err != nil {
			return err
		}
		actor, err := t.pipeline.Authenticate(r.Context(), req.Token)
		if err == nil {
			err = actor.Need(api.LevelOwner, "deed.metrics")
		}
		if err != nil {
			return err
		}
	}
	t.metrics.handler.ServeHTTP(c.Response(), r)
	return nil
}

func (m *metrics) observe(req call.Request, took time.Duration, err error) {
	m.count(req, err)
	m.durations.WithLabelValues(operationLabel(req)).Observe(took.Seconds())
}

func (m *metrics) count(req call.Request, err error) {
	m.calls.WithLabelValues(operationLabel(req), string(req.Transport), codeLabel(err)).Inc()
}

// operationLabel keeps a caller's own words out of labels, whose number must be bounded.
func operationLabel(req call.Request) string {
	if spec := api.Lookup(req.Operation); spec != nil {
		return spec.Name
	}
	return "other"
}

func codeLabel(err error) string { return cmp.Or(string(api.CodeOf(err)), "ok") }
