package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/runner/internal/access"
)

var (
	wordBreak = regexp.MustCompile(`[^\p{L}\p{N}]+`)
	// filler is what agents say around the names of a server and its tool.
	filler = strings.Fields("mcp tool server call calling run running use using execute approve allow from on via of the")
)

// server says which MCP server the call is for, if any. It believes only what the program wrote, never the model's arguments.
func (c *toolCall) server(servers []Server, input map[string]any) string {
	for _, server := range servers {
		if c.isFor(server, input) {
			return server.Name
		}
	}
	return ""
}

func (c *toolCall) isFor(server Server, input map[string]any) bool {
	kind, name := kinds[c.Kind], cmp.Or(c.Name, c.Meta.ToolName)
	switch {
	case c.Meta.Gemini.MCP.Server != "":
		return c.Meta.Gemini.MCP.Server == server.Name
	case c.Meta.IsMCP:
		// Codex wraps the model's arguments in an input of its own, in both its adapters.
		return input["server"] == server.Name
	case c.Kind == "" && c.Title == "Approve MCP tool call":
		return input["server_name"] == server.Name
	case name != "":
		return names(name, server)
	case kind == access.KindExecute, kind != "" && len(c.Locations) > 0, slices.ContainsFunc(c.Content, toolContent.isDiff):
		// The title is then a command, a path or a description, which the model chose.
		return false
	case len(significant(c.firstTitle)) > 0:
		// A later title may drop the server's name, or show the arguments instead.
		return names(c.firstTitle, server)
	default:
		return names(c.Title, server)
	}
}

// names reports whether a title is the name of one of the server's tools. Only if it begins with the server's may
// more words follow, since those can be the model's arguments to any tool.
func names(title string, server Server) bool {
	if strings.HasPrefix(title, "mcp__") {
		return strings.HasPrefix(title, "mcp__"+server.Name+"__") || strings.HasPrefix(title, "mcp__"+strings.ReplaceAll(server.Name, "-", "_")+"__")
	}
	if len(server.Tools) == 0 {
		// Without the tools' names, only the server's before one identifier is safe.
		return regexp.MustCompile(`^(mcp_)?` + regexp.QuoteMeta(server.Name) + `([-_./]|: )\w+$`).MatchString(title)
	}
	said, own := significant(title), significant(server.Name)
	begins := func(words []string) bool { return slices.Equal(said[:min(len(said), len(words))], words) }
	return slices.ContainsFunc(server.Tools, func(name string) bool {
		tool := significant(name)
		return slices.Equal(said, tool) || begins(slices.Concat(own, tool)) || slices.Equal(said, slices.Concat(tool, own))
	})
}

// significant returns the words of a title, without the filler and any arguments that follow as JSON.
func significant(title string) []string {
	title, _, _ = strings.Cut(strings.ToLower(title), "{")
	return slices.DeleteFunc(wordBreak.Split(title, -1), func(word string) bool { return word == "" || slices.Contains(filler, word) })
}
