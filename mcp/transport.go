package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/mark3labs/mcp-go/server"

	"uix.su/teamboard/api"
)

// Handler serves stateless streamable HTTP. resolve authenticates each request,
// and its refusal is sent as a problem document.
func (s *Server) Handler(resolve func(*http.Request) (Session, error)) http.Handler {
	// The library's check of Host would refuse a reverse proxy on the same
	// machine. Checking Origin keeps web pages out just as well.
	transport := server.NewStreamableHTTPServer(s.mcp, server.WithStateLess(true), server.WithDisableStreaming(true),
		server.WithDisableLocalhostProtection(true), server.WithMaxRequestBodyBytes(api.MaxRequestBytes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, err := resolve(r)
		if err == nil && fromWebPage(r) {
			err = api.Errorf(api.CodeForbidden, "a web page may not call MCP; use /api/v1")
		}
		if err != nil {
			refuse(w, asAPIError(err))
			return
		}
		if r = r.WithContext(withSession(r.Context(), session)); checkBody(w, r) {
			transport.ServeHTTP(w, r)
		}
	})
}

// ServeStdio serves one session until in ends or ctx does.
func (s *Server) ServeStdio(ctx context.Context, session Session, in io.Reader, out io.Writer) error {
	streams := &checkedStreams{in: bufio.NewReader(in), out: out}
	return server.NewStdioServer(s.mcp).Listen(withSession(ctx, session), streams, streams)
}

// fromWebPage lets through desktop applications' own schemes and local tools.
func fromWebPage(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil {
		return true
	}
	local := origin.Hostname() == "localhost" || net.ParseIP(origin.Hostname()).IsLoopback()
	return (origin.Scheme == "http" || origin.Scheme == "https") && !local
}

func refuse(w http.ResponseWriter, refusal *api.Error) {
	w.Header().Set("Content-Type", "application/problem+json")
	if refusal.Code == api.CodeUnauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if refusal.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
	}
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // The client may have gone.
}
