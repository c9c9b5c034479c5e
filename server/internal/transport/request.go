package transport

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// everyRequest gives a request its id, its security headers, its time-out and its line in the log.
func (t *Transport) everyRequest() echo.MiddlewareFunc {
	headers := securityHeaders(t.secure())
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			began, id, resp := time.Now(), newRequestID(), c.Response()
			maps.Copy(resp.Header(), headers)
			resp.Header().Set(echo.HeaderXRequestID, id)
			req := c.Request().WithContext(withRequestID(c.Request().Context(), id))
			if req.ContentLength != 0 {
				req.Body = newPacedBody(resp.Writer, req.Body, t.cfg.StallTimeout)
			}
			c.SetRequest(req)
			if err := next(c); err != nil {
				c.Error(err)
			}
			// The query is left out: it may hold what a person searched for.
			if t.log.Enabled(req.Context(), slog.LevelDebug) {
				t.log.DebugContext(req.Context(), "request", "method", req.Method, "path", req.URL.Path,
					"status", resp.Status, "took", time.Since(began), "address", c.RealIP())
			}
			return nil
		}
	}
}

func (t *Transport) secure() bool { return t.publicURL.Scheme == "https" }

// refuse sends any error as a problem document.
func (t *Transport) refuse(err error, c echo.Context) {
	req, resp := c.Request(), c.Response()
	if errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed) {
		err = words.Refuse(api.CodeNotFound, "request.no_route", "method", req.Method)
	}
	problem := t.reader(req).Word(t.pipeline.Problem(req.Context(), c.Path(), err))
	if resp.Committed {
		// Half of a stream must not pass for the whole.
		panic(http.ErrAbortHandler)
	}
	header := resp.Header()
	for _, name := range []string{"Content-Length", "Content-Disposition", "Content-Encoding", "ETag"} {
		header.Del(name)
	}
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Type", "application/problem+json")
	if problem.Code == api.CodeUnauthenticated {
		header.Set("WWW-Authenticate", "Bearer")
	}
	if problem.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(problem.RetryAfter))
	}
	resp.WriteHeader(problem.Status)
	_ = json.NewEncoder(resp).Encode(problem) // The client may have gone.
}

// identify finds the caller by its token, or else by its cookie. The cookie
// counts for a write or a socket only when the request came from our own page.
func (t *Transport) identify(req *http.Request) (call.Request, call.Actor, error) {
	token, fromCookie := bearer(req), false
	if req.Header.Get("Authorization") == "" {
		token, fromCookie = t.sessionToken(req), true
	}
	actor, err := t.pipeline.Identify(req.Context(), token)
	reads := (req.Method == http.MethodGet || req.Method == http.MethodHead) && req.Header.Get("Upgrade") == ""
	if err == nil && fromCookie && !reads {
		err = t.checkOrigin(req, true)
	}
	key := req.Header.Get("Idempotency-Key")
	return call.Request{Token: token, IdempotencyKey: key, Transport: call.HTTP, Language: t.reader(req).Language}, actor, err
}

func bearer(req *http.Request) string {
	scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

type requestIDKey struct{}

func newRequestID() string { return strconv.FormatUint(rand.Uint64(), 36) }

func withRequestID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestIDKey{}, id)
}

// WithRequestIDs returns a logger that adds request_id to whatever is logged with a request's context.
func WithRequestIDs(log *slog.Logger) *slog.Logger { return slog.New(requestIDs{log.Handler()}) }

type requestIDs struct{ slog.Handler }

func (h requestIDs) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestIDKey{}).(string); ok {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h requestIDs) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestIDs{h.Handler.WithAttrs(attrs)}
}

func (h requestIDs) WithGroup(name string) slog.Handler { return requestIDs{h.Handler.WithGroup(name)} }
