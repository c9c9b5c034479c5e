// Package transport is the tracker's face on the network: operations over HTTP,
// WebSocket and MCP, sign-in, the web application, health and metrics. It
// applies limits, and leaves every decision on rights to the pipeline.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/mcp"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
)

// Config holds the limits; server.GatewayConfig describes them.
type Config struct {
	RateLimit      float64
	MaxSockets     int
	MaxCalls       int
	StallTimeout   time.Duration
	TrustedProxies []netip.Prefix
	MetricsToken   string
	// Web is the built application.
	Web fs.FS
}

const (
	defaultMaxOpen = 1024
	// wholeServer is how many members' shares of sockets and calls one server holds.
	wholeServer  = 16
	defaultStall = 30 * time.Second
	// drainTimeout is how long calls and transfers may go on after a shutdown begins.
	drainTimeout = 8 * time.Second
)

// Transport serves one pipeline.
type Transport struct {
	cfg       Config
	pipeline  *call.Pipeline
	presence  *member.Presence
	log       *slog.Logger
	publicURL *url.URL
	router    *echo.Echo
	metrics   *metrics
	sockets   socketSet

	callRates, addressRates, nameRates *rates
	callQuota, socketQuota             *quota

	// draining ends when a shutdown begins, and life when it stops waiting.
	draining, life context.Context
	drain, end     context.CancelFunc
}

// New returns a transport with every route but those of Route and Open.
func New(p *call.Pipeline, presence *member.Presence, cfg Config) (*Transport, error) {
	publicURL, err := url.Parse(p.Settings.PublicURL)
	if err != nil || (publicURL.Scheme != "http" && publicURL.Scheme != "https") || publicURL.Host == "" || publicURL.Path != "" {
		return nil, fmt.Errorf("the public URL %q must be like https://board.example.com, with no path", p.Settings.PublicURL)
	}
	if cfg.RateLimit < 0 || cfg.MaxSockets < 0 || cfg.MaxCalls < 0 || p.Settings.Heartbeat < time.Millisecond {
		return nil, errors.New("the rate limit, the caps and the heartbeat must be positive")
	}
	cfg.StallTimeout = cmp.Or(cfg.StallTimeout, defaultStall)
	cfg.MaxSockets, cfg.MaxCalls = cmp.Or(cfg.MaxSockets, defaultMaxOpen), cmp.Or(cfg.MaxCalls, defaultMaxOpen)
	t := &Transport{
		cfg: cfg, pipeline: p, presence: presence, log: p.Log, publicURL: publicURL, router: echo.New(),
		callRates:    newRates(words.New("limit.calls"), cfg.RateLimit, int(math.Ceil(2*cfg.RateLimit))),
		addressRates: newRates(words.New("limit.sign_ins"), 1.0/2, 30),
		nameRates:    newRates(words.New("limit.passwords"), 1.0/30, 10),
		callQuota:    newQuota(words.New("limit.open_calls"), cfg.MaxCalls, wholeServer*cfg.MaxCalls),
		socketQuota:  newQuota(words.New("limit.sockets"), cfg.MaxSockets, wholeServer*cfg.MaxSockets),
	}
	t.life, t.end = context.WithCancel(context.Background())
	t.draining, t.drain = context.WithCancel(t.life)
	t.metrics = newMetrics(t)
	p.Feed.Observe(t.sockets.observe)
	t.addRoutes()
	return t, nil
}

func (t *Transport) addRoutes() {
	e, read := t.router, []string{http.MethodGet, http.MethodHead}
	e.IPExtractor = addressExtractor(t.cfg.TrustedProxies)
	e.HTTPErrorHandler = t.refuse
	e.Use(t.everyRequest())

	e.Match(read, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(read, "/readyz", t.ready)
	e.Match(read, "/api/v1/openapi.json", document("openapi.json", api.OpenAPI))
	for _, lang := range []string{api.LangEnglish, api.LangRussian} {
		e.Match(read, api.RouteWordings+lang+".json", document(lang+".json", func() []byte { return words.JSON(lang) }))
	}
	e.Match(read, "/skill.md", document("skill.md", func() []byte { return []byte(mcp.Skill(t.publicURL.String())) }))
	e.Match(read, "/rules.md", document("rules.md", func() []byte { return []byte(mcp.Rules()) }))
	e.Match(read, "/*", (&webApp{files: t.cfg.Web}).serve)

	e.POST(api.RouteLink, signInRoute(t, t.peekLink))
	e.POST(api.RouteWelcome, signInRoute(t, t.welcome))
	e.POST(api.RouteLogin, signInRoute(t, t.login))
	e.POST(api.RoutePassword, signInRoute(t, t.changePassword))
	e.POST(api.RouteLogout, t.logout)
	e.POST(api.RouteMethods, t.signInMethods)
	e.POST(api.RouteOIDCStart, signInRoute(t, t.startOIDC))
	e.POST(api.RouteOIDCFinish, signInRoute(t, t.finishOIDC))

	e.GET("/metrics", t.serveMetrics)
	e.GET("/api/v1/ws", t.openSocket)
	e.Any("/api/v1/:operation", t.operation)
	e.Any("/api/*", func(echo.Context) error { return echo.ErrNotFound })
	// A redirect can turn a sender's POST into a GET, which must not get the application's page and take it for success.
	e.Match(read, "/hooks/*", func(echo.Context) error { return echo.ErrNotFound })
	e.Any("/mcp", echo.WrapHandler(t.mcpHandler()))
}

func (t *Transport) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), 3*time.Second)
	defer cancel()
	if t.draining.Err() != nil {
		return errStopping
	}
	if t.pipeline.DB.Ping(ctx) != nil {
		return words.Refuse(api.CodeUnavailable, "server.database")
	}
	return c.String(http.StatusOK, "ok\n")
}

var errStopping = words.Refuse(api.CodeUnavailable, "server.stopping")

// Serve answers on listener until ctx ends. It then interrupts the calls that
// wait for work, lets the others finish, and closes the sockets.
func (t *Transport) Serve(ctx context.Context, listener net.Listener) error {
	var unused unusedConns
	server := &http.Server{
		Handler:           t.router,
		BaseContext:       func(net.Listener) context.Context { return t.life },
		ConnState:         unused.track,
		ReadHeaderTimeout: t.cfg.StallTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(t.log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(unused.close)
	var failure error
	served := make(chan struct{})
	go func() {
		defer close(served)
		failure = server.Serve(pacedListener{listener, t.cfg.StallTimeout})
	}()
	select {
	case <-served:
	case <-ctx.Done():
	}

	t.drain()
	defer t.end()
	defer time.AfterFunc(drainTimeout, t.end).Stop()
	if server.Shutdown(t.life) != nil {
		t.log.Warn("stopped before every request had finished")
		_ = server.Close()
	}
	t.sockets.wait()
	<-served // Only then is the address free.
	if errors.Is(failure, http.ErrServerClosed) {
		return nil
	}
	return failure
}

// unusedConns are open but have sent no request, like the spares that browsers
// keep. Shutdown would wait five seconds for each.
type unusedConns struct {
	conns  sync.Map
	closed atomic.Bool
}

func (u *unusedConns) track(conn net.Conn, state http.ConnState) {
	if state != http.StateNew {
		u.conns.Delete(conn)
	} else if u.conns.Store(conn, nil); u.closed.Load() {
		_ = conn.Close()
	}
}

func (u *unusedConns) close() {
	u.closed.Store(true)
	for conn := range u.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}
