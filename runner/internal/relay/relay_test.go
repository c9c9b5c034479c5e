package relay_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/relay"
)

// connect starts this program as the relay, and greets the server through it.
func connect(t *testing.T, url, token string) (*client.Client, error) {
	self, err := os.Executable()
	require.NoError(t, err)
	args, env := relay.Command(self, url, map[string]string{"Authorization": token})
	assert.NotContains(t, strings.Join(args, " "), token)
	c, err := client.NewStdioMCPClient(args[0], process.Environment(nil, env), args[1:]...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
	return c, err
}

func TestRelay(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	tools := server.NewMCPServer("tracker", "1")
	tools.AddTool(mcp.NewTool("echo"), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text := call.GetString("text", "")
		if text == "slow" {
			close(arrived)
			<-release
		}
		return mcp.NewToolResultText(text), nil
	})
	handler := server.NewStreamableHTTPServer(tools)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "right-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()
	c, err := connect(t, web.URL, "right-token")
	require.NoError(t, err)
	call := func(tool, text string) (string, error) {
		result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: map[string]any{"text": text}}})
		if err != nil {
			return "", err
		}
		return mcp.GetTextFromContent(result.Content[0]), nil
	}

	slow := make(chan string)
	go func() {
		text, _ := call("echo", "slow")
		slow <- text
	}()
	<-arrived
	long := strings.Repeat("строка\n", 100_000)
	text, err := call("echo", long)
	require.NoError(t, err)
	assert.Equal(t, long, text, "a long call passes one that waits")
	close(release)
	assert.Equal(t, "slow", <-slow)

	_, err = call("missing", "")
	assert.ErrorContains(t, err, "not found")
	_, err = connect(t, web.URL, "wrong-token")
	assert.Error(t, err)
	web.Close()
	_, err = call("echo", "gone")
	assert.Error(t, err)
}
