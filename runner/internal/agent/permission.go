package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/runner/internal/access"
)

// argumentsWait is how long a request without arguments waits for the update that brings them.
const argumentsWait = 300 * time.Millisecond

var shells = regexp.MustCompile(`^(/usr)?(/bin/)?(ba|z|da)?sh$`)

var kinds = map[string]access.Kind{
	"read": access.KindRead, "search": access.KindRead, "think": access.KindRead,
	"edit": access.KindEdit, "delete": access.KindEdit, "move": access.KindEdit,
	"execute": access.KindExecute, "fetch": access.KindFetch,
}

// serve answers the agent's requests, of which only permission is offered.
func (s *Session) serve(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	var asked struct {
		Options  []acp.PermissionOption `json:"options"`
		ToolCall json.RawMessage        `json:"toolCall"`
	}
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	// Never "always": the agent would store it and stop asking.
	wanted := s.decide(ctx, asked.ToolCall)
	for _, option := range asked.Options {
		if option.Kind == wanted {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

// decide returns the kind of option to pick, or none if the turn is over.
func (s *Session) decide(ctx context.Context, piece json.RawMessage) acp.PermissionOptionKind {
	defer s.touch()
	s.mu.Lock()
	t, call := s.turn, s.merge(piece)
	if call.input() == "" && len(call.Content) == 0 {
		s.mu.Unlock()
		time.Sleep(argumentsWait)
		s.mu.Lock()
	}
	request := call.request(s.config.Servers)
	s.mu.Unlock()
	if t == nil {
		return ""
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	allowed := s.config.Permit != nil && s.config.Permit(ctx, request)
	switch {
	case t.ctx.Err() != nil:
		return ""
	case allowed:
		return acp.PermissionOptionKindAllowOnce
	default:
		t.denied.Store(true)
		return acp.PermissionOptionKindRejectOnce
	}
}

// request gathers what the call would do from wherever each agent puts it.
func (c *toolCall) request(servers []Server) access.Request {
	r := access.Request{Kind: cmp.Or(kinds[c.Kind], access.KindOther), Title: c.Title, Input: c.input()}
	var input map[string]any
	_ = json.Unmarshal(c.Input, &input)
	switch r.Kind {
	case access.KindExecute:
		r.Command = cmp.Or(commandLine(input["command"]), c.Title)
	case access.KindOther:
		r.Server = c.server(servers, input)
	}
	for _, location := range c.Locations {
		r.Paths = append(r.Paths, location.Path)
	}
	for _, content := range c.Content {
		r.Paths, r.Diff = append(r.Paths, content.Path), r.Diff+content.diff()
	}
	for _, key := range []string{"path", "filePath", "filepath", "file_path"} {
		path, _ := input[key].(string)
		r.Paths = append(r.Paths, path)
	}
	if diff, ok := input["diff"].(string); ok && r.Kind == access.KindEdit {
		r.Diff = diff
	}
	slices.Sort(r.Paths)
	r.Paths = slices.DeleteFunc(slices.Compact(r.Paths), func(path string) bool { return path == "" })
	return r
}

// commandLine reads a command given as a line or as arguments, where a shell's -c is unwrapped.
func commandLine(command any) string {
	args, ok := command.([]any)
	if !ok {
		line, _ := command.(string)
		return line
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i], _ = arg.(string)
	}
	if len(words) == 3 && shells.MatchString(words[0]) && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	return strings.Join(words, " ")
}

// server recognises an MCP tool by the way that each agent names one. The
// arguments are the model's to choose, so they count only in Codex's approval,
// which has no kind and which Codex itself writes.
func (c *toolCall) server(servers []Server, input map[string]any) string {
	for _, server := range servers {
		if c.Kind == "" && c.Title == "Approve MCP tool call" && input["server_name"] == server.Name ||
			strings.HasPrefix(cmp.Or(c.Name, c.Title), "mcp__"+server.Name+"__") ||
			c.Meta.Gemini.MCP.Server == server.Name {
			return server.Name
		}
	}
	return ""
}
