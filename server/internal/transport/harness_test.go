package transport_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type header map[string]string

func bearer(token string) header { return header{"Authorization": "Bearer " + token} }

var owner = bearer(st.OwnerToken)

func (h header) with(name, value string) header {
	more := header{name: value}
	for name, value := range h {
		more[name] = cmp.Or(more[name], value)
	}
	return more
}

func (h header) http() http.Header {
	fields := http.Header{}
	for name, value := range h {
		fields.Set(name, value)
	}
	return fields
}

type response struct {
	*http.Response
	body string
}

// send makes a request such as "GET /healthz".
func send(t *testing.T, s *st.Server, request, body string, h header) response {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL()+path, strings.NewReader(body))
	require.NoError(t, err)
	req.Header, req.Host = h.http(), h["Host"]
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return response{resp, string(content)}
}

// waitMetric returns once /metrics has this line.
func waitMetric(t *testing.T, s *st.Server, line string) {
	t.Helper()
	pattern := regexp.MustCompile("(?m)^" + regexp.QuoteMeta(line) + "$")
	require.Eventually(t, func() bool { return pattern.MatchString(send(t, s, "GET /metrics", "", owner).body) }, st.Patience, 20*time.Millisecond, line)
}

// rawSocket speaks the protocol without the client's help.
type rawSocket struct {
	*websocket.Conn
	t   testing.TB
	ctx context.Context
}

type reply struct {
	ID     json.RawMessage
	Method string
	Params api.Event
	Result json.RawMessage
	Error  struct {
		Code int
		Data api.Error
	}
}

func dial(t testing.TB, s *st.Server, h header) rawSocket {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, s.URL()+"/api/v1/ws", &websocket.DialOptions{HTTPHeader: h.http()})
	require.NoError(t, err)
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return rawSocket{conn, t, ctx}
}

func dialStatus(t *testing.T, s *st.Server, h header) int {
	t.Helper()
	conn, resp, err := websocket.Dial(t.Context(), s.URL()+"/api/v1/ws", &websocket.DialOptions{HTTPHeader: h.http()})
	if err == nil {
		_ = conn.CloseNow()
	}
	require.NotNil(t, resp, err)
	return resp.StatusCode
}

func (r rawSocket) send(frame string) {
	r.t.Helper()
	require.NoError(r.t, r.Write(r.ctx, websocket.MessageText, []byte(frame)))
}

func (r rawSocket) start(id, method, params string) {
	r.t.Helper()
	r.send(`{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":` + params + `}`)
}

func (r rawSocket) call(method, params string) reply {
	r.t.Helper()
	r.start("0", method, params)
	return r.receive()
}

func (r rawSocket) receive() (got reply) {
	r.t.Helper()
	_, frame, err := r.Read(r.ctx)
	require.NoError(r.t, err)
	require.NoError(r.t, json.Unmarshal(frame, &got))
	return got
}

// closeStatus reads until the socket ends.
func (r rawSocket) closeStatus() websocket.StatusCode {
	r.t.Helper()
	for {
		if _, _, err := r.Read(r.ctx); err != nil {
			require.NoError(r.t, r.ctx.Err())
			return websocket.CloseStatus(err)
		}
	}
}
