package agent

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/runner/internal/access"
)

// The keys under which programs put a call's parts, in lower case and with nothing between the words.
var (
	serverKeys   = strings.Fields("server servername serverid serverlabel mcpserver mcpservername extensionname")
	toolKeys     = strings.Fields("tool toolname mcptool mcptoolname")
	argumentKeys = strings.Fields("arguments args input rawinput toolinput params parameters")
	resultKeys   = strings.Fields("output rawoutput result toolresponse")
)

// dispatcher is the name of a program's one tool for calling all those of MCP servers.
var dispatcher = regexp.MustCompile(`(?i)^(use|call|run)?_?mcp_?(tool)?$`)

// address is a call's server and tool, as far as a program has put them into fields.
type address struct{ server, tool string }

func (a address) or(other address) address {
	return address{cmp.Or(a.server, other.server), cmp.Or(a.tool, other.tool)}
}

func plainKey(key string) string { return strings.ToLower(wordBreak.ReplaceAllString(key, "")) }

// addressIn searches a call's _meta, apart from what the model or a tool wrote there.
func addressIn(meta map[string]any) (found address) {
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		text, _ := meta[key].(string)
		inner, _ := meta[key].(map[string]any)
		switch key := plainKey(key); {
		case slices.Contains(argumentKeys, key), slices.Contains(resultKeys, key):
		case inner != nil:
			found = found.or(addressIn(inner))
		case slices.Contains(serverKeys, key):
			found.server = text
		case slices.Contains(toolKeys, key):
			found.tool = text
		}
	}
	return found
}

// envelope reads an input that is nothing but an address around the model's arguments.
func envelope(input map[string]any) (found address) {
	for key, value := range input {
		text, _ := value.(string)
		switch key := plainKey(key); {
		case slices.Contains(serverKeys, key):
			found.server = text
		case slices.Contains(toolKeys, key), key == "name":
			found.tool = text
		case !slices.Contains(argumentKeys, key):
			return address{}
		}
	}
	return found
}

// server says which MCP server the call is for, if any. The most trustworthy identity that the program gave decides alone.
func (c *toolCall) server(servers []Server, input map[string]any) string {
	for _, server := range servers {
		if c.isFor(server, input) {
			return server.Name
		}
	}
	return ""
}

func (c *toolCall) isFor(server Server, input map[string]any) bool {
	kind, name, wrapped := kinds[c.Kind], cmp.Or(c.Name, c.addressed.tool), envelope(input)
	switch {
	case c.addressed.server != "":
		return c.addressed.server == server.Name
	case c.Meta.IsMCP:
		// Codex wraps the model's arguments in an input of its own, in both its adapters.
		return input["server"] == server.Name
	case c.Kind == "" && c.Title == "Approve MCP tool call":
		return input["server_name"] == server.Name
	case wrapped.server != "" && wrapped.server != server.Name:
		return false
	case name != "" && !dispatcher.MatchString(name):
		return naming(name, server) != nil
	case kind == access.KindExecute, kind != "" && len(c.Locations) > 0, slices.ContainsFunc(c.Content, toolContent.isDiff):
		// The title is then a command, a path or a description, which the model chose.
		return false
	case c.firstTitle != "":
		// A later title may drop the server's name, or show the arguments instead.
		words := naming(c.firstTitle, server)
		return words != nil && !echoes(words, server, input)
	default:
		// Under a name or a title of its own, any tool could be given such an input by the model.
		return kind == "" && len(input) > 1 && naming(wrapped.tool, server) != nil
	}
}

// echoes reports that the words of a title may come from an argument, as a search's or a sub-agent's do.
func echoes(words []string, server Server, input map[string]any) bool {
	if envelope(input).server != "" && envelope(input).tool != "" {
		return false
	}
	for _, value := range input {
		text, _ := value.(string)
		argument := significant(text)
		if len(words) > 1 && (begins(argument, words) || sameWords(argument, words)) ||
			slices.Equal(argument, significant(server.Name)) && !begins(words, argument) {
			return true
		}
	}
	return false
}
