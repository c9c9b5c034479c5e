package file_test

import (
	"testing"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAnAgentWorksWithFilesOverMCP(t *testing.T) {
	s := docs(t)
	writer := s.Agent("writer")
	run := take(t, writer, s.Todo("DOC", "Write", api.TaskFields{}).Key)
	tools, err := mcpclient.NewStreamableHttpClient(s.URL()+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + writer.Token}))
	require.NoError(t, err)
	defer func() { require.NoError(t, tools.Close()) }()
	_, err = tools.Initialize(t.Context(), mcp.InitializeRequest{})
	require.NoError(t, err)
	use := func(tool string, args map[string]any) string {
		args["project"] = "DOC"
		result, err := tools.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		require.NoError(t, err)
		require.False(t, result.IsError, result.Content)
		return mcp.GetTextFromContent(result.Content[0])
	}

	use("file_write", map[string]any{"path": "план.md", "text": "Три шага"})
	require.Contains(t, use("file_list", map[string]any{}), "план.md")
	require.Contains(t, use("file_read", map[string]any{"path": "план.md"}), "Три шага")
	require.Empty(t, paths(t, s.Owner, api.FileListInput{}))
	judge(t, s, submit(t, writer, run), api.Approve)
	require.Contains(t, use("board_search", map[string]any{"q": "шаги"}), "план.md")
}
