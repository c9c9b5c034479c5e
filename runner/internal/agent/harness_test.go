package agent_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
)

// witness records what a session reports, and denies whatever mentions "forbidden".
type witness struct {
	mu       sync.Mutex
	entries  []api.Entry
	requests []access.Request
}

func (w *witness) start(t *testing.T, config agent.Config) *agent.Session {
	t.Helper()
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	config.OnEntry = func(e api.Entry) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.entries = append(w.entries, e)
	}
	if config.Permit == nil {
		config.Permit = func(_ context.Context, r access.Request) bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.requests = append(w.requests, r)
			return !strings.Contains(r.Text(), "forbidden")
		}
	}
	s, err := agent.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func (w *witness) of(kind api.EntryKind) []api.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.entries), func(e api.Entry) bool { return e.Kind != kind })
}

func (w *witness) asked() []access.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

// tracker serves one tool, task_submit, behind a bearer token, and returns the results that it gets.
func tracker(t *testing.T) ([]agent.Server, <-chan string) {
	results := make(chan string, 10)
	tools := server.NewMCPServer("tracker", "1")
	tools.AddTool(mcp.NewTool("task_submit", mcp.WithDescription("Submit"), mcp.WithString("result")),
		func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			results <- call.GetString("result", "")
			return mcp.NewToolResultText("submitted"), nil
		})
	handler := server.NewStreamableHTTPServer(tools, server.WithStateLess(true))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer run-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	return []agent.Server{{Name: "tracker", Tools: map[string]string{"task_submit": "Submit"}, URL: web.URL + "/mcp", Headers: map[string]string{"Authorization": "Bearer run-token"}}}, results
}
