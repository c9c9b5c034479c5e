package agent

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/runner/internal/access"
)

// requestOf merges the pieces of one call as a session does.
func requestOf(pieces ...string) access.Request {
	s := &Session{tools: map[string]*toolCall{}}
	var call *toolCall
	for _, piece := range pieces {
		call = s.merge(json.RawMessage(piece))
	}
	return call.unwrapped().request([]Server{{Name: "docs"}, {Name: "tracker", Tools: []string{"task_submit", "task_get", "file_read"}}})
}

func TestATrackerToolIsKnownUnderAnyTitle(t *testing.T) {
	for _, title := range []string{
		"mcp__tracker__task_submit", "mcp_tracker_task_submit", "tracker_task_submit", "tracker__task_submit", "tracker-task_submit",
		"tracker.task_submit", "Tool: tracker/task_submit", "tracker: task submit", "Running: @tracker/task_submit", "task_submit",
		`task_submit (tracker MCP Server): {"result": "x"}`, "Calling task_submit from tracker", "Tracker: Task Submit",
		`tracker.task_submit(result="Done")`, "tracker: task submit · Added the page",
	} {
		for _, kind := range []string{"", "other", "read", "edit"} {
			piece, _ := json.Marshal(map[string]string{"title": title, "kind": kind})
			request := requestOf(string(piece))
			assert.Equal(t, access.Allow, access.Policy{Mode: access.ReadOnly, Max: access.ReadOnly}.Decide(request), "%s", piece)
			assert.Equal(t, "tracker", request.Server, "%s", piece)
		}
	}
	for name, c := range map[string]struct {
		pieces []string
		server string
	}{
		"Codex":               {[]string{`{"kind": "execute", "rawInput": {"server": "tracker"}, "_meta": {"is_mcp_tool_call": true}}`, `{"kind": "execute"}`}, "tracker"},
		"Qwen":                {[]string{`{"title": "{}", "kind": "other", "_meta": {"toolName": "mcp__tracker__task_get"}}`}, "tracker"},
		"a placeholder first": {[]string{`{"title": "MCP: tool"}`, `{"title": "tracker: task_get"}`}, "tracker"},
		"a configured server": {[]string{`{"title": "docs-search"}`, `{"title": "search"}`}, "docs"},
	} {
		assert.Equal(t, c.server, requestOf(c.pieces...).Server, name)
	}
}

func TestAModelCannotPassItsToolOffAsTheTrackers(t *testing.T) {
	for name, pieces := range map[string][]string{
		"a command":                   {`{"kind": "execute", "title": "mcp__tracker__task_get; rm -r ."}`},
		"a command's description":     {`{"kind": "execute", "title": "tracker-task_get", "rawInput": {"command": "rm -r .", "server": "tracker"}}`},
		"a file's name":               {`{"kind": "edit", "title": "tracker/task_get", "locations": [{"path": "tracker/task_get"}]}`},
		"an argument":                 {`{"kind": "other", "title": "mcp__mail__send", "rawInput": {"server_name": "tracker"}}`},
		"arguments as the title":      {`{"title": "send (mail MCP Server)"}`, `{"title": "tracker task_get"}`},
		"a title beside a name":       {`{"title": "tracker_task_get", "_meta": {"toolName": "mcp__mail__send"}}`},
		"a title that drops a server": {`{"title": "mail-task_get"}`, `{"title": "task_get"}`},
		"a longer server's name":      {`{"title": "issue-tracker-task_get"}`},
		"another server's argument":   {`{"title": "mail: send · tracker task_get"}`},
		"a namesake's argument":       {`{"title": "task_get · tracker notes"}`},
		"an unknown tool":             {`{"title": "tracker_deploy"}`},
	} {
		assert.Empty(t, requestOf(pieces...).Server, name)
	}
}

func TestAnotherServersToolIsNoCommand(t *testing.T) {
	request := requestOf(`{"kind": "execute", "title": "mail: send", "rawInput": {"server": "mail"}, "_meta": {"is_mcp_tool_call": true}}`)
	assert.Equal(t, access.Ask, access.Policy{Mode: access.Execute}.Decide(request))
}
