package transport_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestRoutes(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	for _, c := range []struct {
		request string
		header  header
		status  int
		says    string
	}{
		{"GET /healthz", nil, 200, "ok"},
		{"GET /readyz", nil, 200, "ok"},
		{"GET /api/v1/openapi.json", nil, 200, "/api/v1/task.take"},
		{"GET /skill.md", nil, 200, s.URL()},
		{"GET /", nil, 200, "<html"},
		{"GET /hooks/intake/any", nil, 404, "Nothing answers GET"},
		{"GET /hooks/gitea", nil, 404, "Nothing answers GET"},
		{"GET /projects/WEB/files/plan.md", header{"Accept": "text/html"}, 200, "<html"},
		{"GET /assets/none.js", nil, 404, "not_found"},
		{"GET /api/v2/task.list", owner, 404, "not_found"},
		{"POST /elsewhere", nil, 404, "not_found"},
		{"POST /api/v1/task.fly", nil, 401, "unauthenticated"},
		{"POST /api/v1/task.fly", owner, 404, "no operation"},
		{"POST /api/v1/member.me", header{"Authorization": "Basic " + st.OwnerToken}, 401, "Bearer"},
		{"POST /api/v1/member.me", owner, 200, `"name":"owner"`},
		{"POST /api/v1/event.subscribe", owner, 400, "WebSocket"},
		{"POST /api/v1/task.list?project=WEB", owner, 400, "query"},
		{"GET /api/v1/ws", owner, 400, "Upgrade"},
		{"GET /api/v1/chat.send?text=hello", owner, 400, "POST"},
		{"GET /api/v1/task.list?project=web&status=todo&status=done&ready=true&limit=5", owner, 200, `"items":[]`},
		{"GET /api/v1/task.list?status=todo&status=lost", owner, 400, "status"},
		{"GET /api/v1/task.list?limit=many", owner, 400, "limit"},
		{"GET /api/v1/task.list?limit=1&limit=2", owner, 400, "once"},
		{"GET /api/v1/task.list?q=%ff", owner, 400, "UTF-8"},
		{"GET /api/v1/task.list?q=%00", owner, 400, "NUL"},
		{"GET /api/v1/task.list?colour=red", owner, 400, "colour"},
		{"POST /mcp", nil, 401, "unauthenticated"},
	} {
		got := send(t, s, c.request, "", c.header)
		assert.Equal(t, c.status, got.StatusCode, c.request)
		assert.Contains(t, got.body, c.says, c.request)
		assert.Equal(t, "nosniff", got.Header.Get("X-Content-Type-Options"), c.request)
		assert.Contains(t, got.Header.Get("Content-Security-Policy"), "script-src 'self';", c.request)
	}
}

func TestPagesAreCompressedAndRevalidated(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	const request = "GET /api/v1/openapi.json"
	plain := send(t, s, request, "", header{"Accept-Encoding": "gzip;q=0, identity"})
	assert.Equal(t, string(api.OpenAPI()), plain.body)
	packed := send(t, s, request, "", header{"Accept-Encoding": "br, gzip"})
	assert.Equal(t, "gzip", packed.Header.Get("Content-Encoding"))
	assert.Less(t, len(packed.body), len(plain.body)/2)

	page := send(t, s, "GET /", "", nil)
	assert.Equal(t, "no-cache", page.Header.Get("Cache-Control"))
	assert.Equal(t, http.StatusNotModified, send(t, s, "GET /", "", header{"If-None-Match": page.Header.Get("ETag")}).StatusCode)
	assert.Equal(t, http.StatusOK, send(t, s, "GET /", "", header{"If-None-Match": plain.Header.Get("ETag")}).StatusCode)
}

func TestIdempotencyKeyHeaderAndMCP(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	for range 2 {
		assert.Equal(t, 200, send(t, s, "POST /api/v1/chat.send", `{"text":"once"}`, owner.with("Idempotency-Key", "k")).StatusCode)
	}
	assert.Len(t, s.Events(api.EventMessage), 1)

	got := send(t, s, "POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"event_list","arguments":{}}}`,
		owner.with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream"))
	assert.Contains(t, got.body, "once")
}

func TestPathsReachARouteUnescaped(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	for escaped, path := range map[string]string{"a%20b/100%25.txt": "a b/100%.txt", "%d1%8f%2b%2541.txt": "я+%41.txt"} {
		var file api.File
		got := send(t, s, "PUT /api/v1/files/WEB/"+escaped, "text", owner)
		require.NoError(t, json.Unmarshal([]byte(got.body), &file))
		assert.Equal(t, path, file.Path, got.body)
	}
}

func TestMetricsAreProtected(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.MetricsToken = "scraper" })
	assert.Equal(t, 401, send(t, s, "GET /metrics", "", nil).StatusCode)
	assert.Equal(t, 403, send(t, s, "GET /metrics", "", bearer(s.Agent("coder").Token)).StatusCode)
	assert.Equal(t, 401, send(t, s, "POST /api/v1/member.me", "", bearer("scraper")).StatusCode)
	send(t, s, "POST /api/v1/made.up", "", owner)
	got := send(t, s, "GET /metrics", "", bearer("scraper")).body
	for _, want := range []string{
		"go_goroutines ", "go_memstats_heap_inuse_bytes ", "teamboard_db_connections ", "teamboard_db_queries_total ",
		`teamboard_calls_total{code="ok",operation="member.create",transport="http"} 1`,
		`teamboard_calls_total{code="not_found",operation="other",transport="http"} 1`,
	} {
		assert.Contains(t, got, want)
	}
}

func TestLogNamesRequestsAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	s := st.New(t, func(c *server.Config) {
		c.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	id := send(t, s, "GET /api/v1/task.list?q=private-words", "", owner).Header.Get("X-Request-Id")
	send(t, s, "POST /auth/login", `{"name":"private-name","password":"private-password"}`, nil)
	s.Stop()
	assert.Regexp(t, "operation=task.list member=owner .* request_id="+id+"\n", log.String())
	assert.Contains(t, log.String(), "sign-in refused")
	assert.NotContains(t, log.String(), "private-")
	assert.NotContains(t, log.String(), st.OwnerToken)
}

func TestRateLimitIsPerMember(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.RateLimit = 0.001 })
	agent := s.Agent("coder")
	refused := send(t, s, "POST /api/v1/member.me", "", owner)
	assert.Equal(t, 429, refused.StatusCode)
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	assert.Equal(t, 429, send(t, s, "POST /mcp", "", owner).StatusCode)

	// The agent has its own bucket, which opening the socket empties.
	problem := dial(t, s, bearer(agent.Token)).call("member.me", "{}").Error.Data
	assert.Equal(t, api.CodeRateLimited, problem.Code)
	assert.Positive(t, problem.RetryAfter)
}

func TestStalledClientsAreDropped(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.StallTimeout = 200 * time.Millisecond })
	const start = "POST /api/v1/chat.send HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n"
	for _, sent := range []string{start, start + "\r\n{", start + "Authorization: Bearer " + st.OwnerToken + "\r\n\r\n{"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL(), "http://"))
		require.NoError(t, err)
		require.NoError(t, conn.SetDeadline(time.Now().Add(st.Patience)))
		_, err = io.WriteString(conn, sent)
		require.NoError(t, err)
		_, err = io.ReadAll(conn)
		require.NoError(t, errors.Join(err, conn.Close()), "the server should have closed the connection")
	}
}

// trickle gives one byte at each tick.
type trickle <-chan time.Time

func (tick trickle) Read(p []byte) (int, error) {
	<-tick
	return copy(p, "x"), nil
}

func TestSteadyTransfersAndWaitsOutlastTheStallTimeout(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.StallTimeout = 3 * time.Second })
	s.Project("WEB", api.ProjectFields{})
	agent, waited := s.Agent("coder"), make(chan error, 1)
	go func() {
		_, err := api.TaskTake.Call(t.Context(), agent, api.TaskTakeInput{WaitSeconds: 4})
		waited <- err
	}()
	file, err := s.Owner.Upload(t.Context(), "WEB", "slow.txt", io.LimitReader(trickle(time.Tick(100*time.Millisecond)), 40), client.UploadOptions{})
	require.NoError(t, err)
	assert.EqualValues(t, 40, file.Size)
	assert.NoError(t, <-waited)
}
