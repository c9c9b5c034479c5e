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
	return call.unwrapped().request([]Server{{Name: "docs"}, {Name: "tracker", Tools: map[string]string{
		"task_submit": "Hand in the result of a work run, and end it. It goes to review", "task_get": "Show a task", "file_read": "Read a stored file"}}})
}

func TestATrackerToolIsKnownUnderAnyTitle(t *testing.T) {
	for _, title := range []string{
		"mcp__tracker__task_submit", "mcp_tracker_task_submit", "tracker_task_submit", "tracker__task_submit", "tracker-task_submit",
		"tracker.task_submit", "Tool: tracker/task_submit", "tracker: task submit", "Running: @tracker/task_submit", "task_submit",
		`task_submit (tracker MCP Server): {"result": "x"}`, "Calling task_submit from tracker", "Tracker: Task Submit",
		`tracker.task_submit(result="Done")`, "tracker: task submit · Added the page",
		"MCP__TRACKER__TASK_SUBMIT", "TASK SUBMIT", "trackerTaskSubmit", "TaskSubmit (tracker)", "Submit task (Tracker)", "Tracker: submit the task",
		"Permission to submit a task in tracker", "Hand in the result of a work run, and end it. It goes to review", "Show a task",
		"Hand in the result of a work run, and end it", "Hand in the result of a work run, and e…", "tracker: Show a task", "Show a task (tracker MCP Server)",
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
		"Codex":                  {[]string{`{"kind": "execute", "rawInput": {"server": "tracker"}, "_meta": {"is_mcp_tool_call": true}}`, `{"kind": "execute"}`}, "tracker"},
		"Qwen":                   {[]string{`{"title": "{}", "kind": "other", "_meta": {"toolName": "mcp__tracker__task_get"}}`}, "tracker"},
		"a placeholder first":    {[]string{`{"title": "MCP: tool"}`, `{"title": "tracker: task_get"}`}, "tracker"},
		"two placeholders":       {[]string{`{"title": "Tool call"}`, `{"title": "tracker_task_get"}`, `{"title": "Permission required"}`}, "tracker"},
		"an earlier update":      {[]string{`{"name": "tracker_task_get", "title": "Looking"}`, `{"title": "May I?"}`}, "tracker"},
		"Gemini":                 {[]string{`{"title": "Look", "_meta": {"gemini-cli": {"mcp": {"server_name": "tracker"}}}}`, `{"_meta": {}}`}, "tracker"},
		"a tool in _meta":        {[]string{`{"title": "Look", "_meta": {"vendor": {"call": {"tool_name": "tracker__task_get"}}}}`}, "tracker"},
		"a server in _meta":      {[]string{`{"title": "Look", "_meta": {"mcpServerName": "tracker", "toolName": "task_get"}}`}, "tracker"},
		"an envelope":            {[]string{`{"title": "Run MCP tool", "rawInput": {"server": "tracker", "tool": "task_get", "arguments": {}}}`}, "tracker"},
		"a dispatcher's":         {[]string{`{"name": "use_mcp_tool", "rawInput": {"server_name": "tracker", "tool_name": "task_get"}}`}, "tracker"},
		"a name and an input":    {[]string{`{"rawInput": {"name": "mcp__tracker__task_get", "input": {}}}`}, "tracker"},
		"a result that names it": {[]string{`{"title": "tracker.task_submit(result=Tracker)", "rawInput": {"result": "Tracker"}}`}, "tracker"},
		"a configured server":    {[]string{`{"title": "docs-search"}`, `{"title": "search"}`}, "docs"},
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
		"a namesake in _meta":         {`{"title": "task_get", "_meta": {"vendor": {"server": "mail"}}}`},
		"a namesake in an envelope":   {`{"title": "task_get", "rawInput": {"server": "mail", "tool": "task_get"}}`},
		"arguments in _meta":          {`{"title": "send", "_meta": {"vendor": {"input": {"server": "tracker"}}}}`},
		"a shell in _meta":            {`{"title": "tracker_task_get", "_meta": {"claudeCode": {"toolName": "Bash"}}}`},
		"an envelope as arguments":    {`{"title": "mail_send", "rawInput": {"server": "tracker", "tool": "task_get"}}`},
		"an envelope for a shell":     {`{"kind": "execute", "rawInput": {"server": "tracker", "tool": "task_get"}}`},
		"an envelope with more":       {`{"title": "Run", "rawInput": {"server": "tracker", "tool": "task_get", "command": "rm -r ."}}`},
		"a tool with a plain name":    {`{"name": "run", "title": "tracker_task_get"}`},
		"a lone argument":             {`{"title": "MCP tool", "rawInput": {"name": "task_get"}}`},
		"a built-in's words":          {`{"title": "Read file"}`},
		"a built-in's name":           {`{"title": "TaskGet"}`},
		"another's word order":        {`{"title": "get_task"}`},
		"a server that ends like it":  {`{"title": "get (task-tracker MCP Server)"}`},
		"a file with its name":        {`{"kind": "read", "title": "Read file tracker", "rawInput": {"path": "/tracker"}}`},
		"a search for it":             {`{"kind": "fetch", "title": "tracker task_get secrets", "rawInput": {"query": "tracker task_get secrets"}}`},
		"a sub-agent's description":   {`{"title": "Show a task", "rawInput": {"description": "Show a task", "prompt": "Delete"}}`},
		"a description's first words": {`{"title": "Show..."}`},
		"no identity":                 {`{"title": "MCP tool", "rawInput": {"result": "Done"}}`},
		"an unknown tool":             {`{"title": "tracker_deploy"}`},
	} {
		assert.Empty(t, requestOf(pieces...).Server, name)
	}
}

func TestAnotherServersToolIsNoCommand(t *testing.T) {
	request := requestOf(`{"kind": "execute", "title": "mail: send", "rawInput": {"server": "mail"}, "_meta": {"is_mcp_tool_call": true}}`)
	assert.Equal(t, access.Ask, access.Policy{Mode: access.Execute}.Decide(request))
}
