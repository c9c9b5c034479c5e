package scripted

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Call calls one of the tracker's tools, and returns its text. A tool error is an error.
func (t *Turn) Call(tool string, args map[string]any) (string, error) {
	return t.tool(object{"kind": "other", "title": "tracker_" + tool, "rawInput": args}, false, func() (string, error) {
		tracker, err := t.connect()
		if err != nil {
			return "", err
		}
		defer func() { _ = tracker.Close() }()
		result, err := tracker.CallTool(t.ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		if err != nil {
			return "", err
		}
		parts := make([]string, len(result.Content))
		for i, content := range result.Content {
			parts[i] = mcp.GetTextFromContent(content)
		}
		if result.IsError {
			return "", fmt.Errorf("%s: %s", tool, strings.Join(parts, "\n"))
		}
		return strings.Join(parts, "\n"), nil
	})
}

// Tools names the tracker's tools, or none if it cannot be reached.
func (t *Turn) Tools() []string {
	tracker, err := t.connect()
	if err != nil {
		return nil
	}
	defer func() { _ = tracker.Close() }()
	list, err := tracker.ListTools(t.ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil
	}
	names := make([]string, len(list.Tools))
	for i, tool := range list.Tools {
		names[i] = tool.Name
	}
	return names
}

func (t *Turn) connect() (*client.Client, error) {
	for _, server := range t.agent.opened.Servers {
		if server.Name != "tracker" {
			continue
		}
		headers := map[string]string{}
		for _, header := range server.Headers {
			headers[header.Name] = header.Value
		}
		tracker, err := client.NewStreamableHttpClient(server.Url, transport.WithHTTPHeaders(headers))
		if err != nil {
			return nil, err
		}
		if err := tracker.Start(t.ctx); err != nil {
			return nil, err
		}
		_, err = tracker.Initialize(t.ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
			ProtocolVersion: mcp.LATEST_PROTOCOL_VERSION, ClientInfo: mcp.Implementation{Name: "scripted", Version: "1"}}})
		return tracker, err
	}
	return nil, errors.New("the session has no MCP server named tracker")
}
