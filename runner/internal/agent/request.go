package agent

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/runner/internal/access"
)

var shells = regexp.MustCompile(`^(/usr)?(/bin/)?(ba|z|da)?sh$`)

var kinds = map[string]access.Kind{
	"read": access.KindRead, "search": access.KindRead, "think": access.KindRead,
	"edit": access.KindEdit, "delete": access.KindEdit, "move": access.KindEdit,
	"execute": access.KindExecute, "fetch": access.KindFetch,
}

// request gathers what the call would do from wherever each agent puts it.
func (c *toolCall) request(servers []Server) access.Request {
	r := access.Request{Kind: cmp.Or(kinds[c.Kind], access.KindOther), Title: c.Title, Input: c.input()}
	var input map[string]any
	_ = json.Unmarshal(c.Input, &input)
	// Codex gives every MCP tool the kind of a command, whose title it is not.
	if r.Server = c.server(servers, input); r.Server != "" || c.Meta.IsMCP {
		r.Kind = access.KindOther
	} else if r.Kind == access.KindExecute {
		r.Command = cmp.Or(commandLine(input["command"]), c.Title)
	}
	for _, location := range c.Locations {
		r.Paths = append(r.Paths, location.Path)
	}
	for _, content := range c.Content {
		r.Paths, r.Diff = append(r.Paths, content.Path), r.Diff+content.diff()
	}
	text := func(key string) string {
		value, _ := input[key].(string)
		return value
	}
	r.Paths = append(r.Paths, text("path"), text("filePath"), text("filepath"), text("file_path"))
	if r.Kind == access.KindEdit {
		r.Diff = cmp.Or(text("diff"), r.Diff)
	}
	// DeepSeek sends its diff only after the edit.
	if before, after := text("old_string"), cmp.Or(text("new_string"), text("content")); r.Kind == access.KindEdit && r.Diff == "" && before != after {
		r.Diff = toolContent{Type: "diff", Path: text("file_path"), OldText: before, NewText: after}.diff()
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

// unwrapped returns the call that pi's extension asks about, which its adapter can pass on only as a confirmation's message.
func (c *toolCall) unwrapped() *toolCall {
	var confirmation struct{ Message string }
	inner := &toolCall{}
	if strings.HasPrefix(c.ID, "pi-ui-") && c.Title == "teamboard/tool_call" &&
		json.Unmarshal(c.Input, &confirmation) == nil && json.Unmarshal([]byte(confirmation.Message), inner) == nil {
		return inner
	}
	return c
}
