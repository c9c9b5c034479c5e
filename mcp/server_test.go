package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/mcp"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type object = map[string]any

func TestToolsFollowTheLevelAndFitTheBudget(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	reads := []string{"task_get", "task_list", "mr_diff", "event_list", "board_search", "file_list", "file_read"}
	work := append([]string{"task_create", "task_plan", "task_update", "task_take", "task_release", "task_submit",
		"task_review", "chat_send", "ask_create", "file_write"}, reads...)
	manage := append([]string{"task_assign", "task_move", "template_start", "board_digest", "ask_answer"}, work...)

	for level, want := range map[api.Level][]string{api.LevelViewer: reads, api.LevelWorker: work, api.LevelManager: manage} {
		member := s.Member(string(level), api.KindAgent, api.MemberFields{Level: level})
		list, err := dial(t, s.URL()+"/mcp", member.Token).ListTools(t.Context(), protocol.ListToolsRequest{})
		require.NoError(t, err)
		var names []string
		for _, tool := range list.Tools {
			names = append(names, tool.Name)
		}
		require.ElementsMatch(t, want, names, level)
		text, err := json.Marshal(list)
		require.NoError(t, err)
		t.Logf("a %s's list has %d bytes", level, len(text))
		require.LessOrEqual(t, len(text), 15_000)
		require.NotContains(t, string(text), "$ref")
	}
}

func TestAStandAloneClientTakesPushesAndSubmits(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bare, _ := gittest.Seeded(t)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: bare.Path})})
	key := s.Todo("WEB", "Greet", api.TaskFields{}).Key
	c := dial(t, s.URL()+"/mcp", s.Agent("coder").Token)

	var taken api.Taken
	decode(t, call(t, c, "task_take", nil), &taken)
	require.Equal(t, key, taken.Task.Key)
	work := gittest.Work(t, taken.Run.Git.URL)
	work.Start(taken.Run.Git.Start)
	head := work.Commit(map[string]string{"hello.html": "<b>привет</b>\n", "other.txt": "x\n"})
	work.Push(taken.Run.Git.Branch)

	var task api.Task
	decode(t, call(t, c, "task_submit", object{"run": taken.Run.ID, "result": "Done", "branch": taken.Run.Git.Branch, "head": head}), &task)
	require.Equal(t, api.StatusInReview, task.Status)
	require.Contains(t, texts(call(t, c, "mr_diff", object{"task": key}))[0], "+<b>привет</b>")
	var one api.Diff
	decode(t, call(t, c, "mr_diff", object{"task": key, "path": "other.txt"}), &one)
	require.Equal(t, []api.DiffFile{{Path: "other.txt", Status: "added", Added: 1}}, one.Changed())
	refused(t, api.CodeLeaseLost, call(t, c, "task_release", object{"run": taken.Run.ID}))

	servertest.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: task.Revision, Verdict: api.Approve})
	s.WaitStatus(key, api.StatusDone)
	work.Start("main")
	require.Equal(t, "<b>привет</b>\n", work.Read("hello.html"))
}

func TestADiffOfManyFilesComesInPages(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bare, _ := gittest.Seeded(t)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: bare.Path})})
	key, coder := s.Todo("WEB", "Greet", api.TaskFields{}).Key, s.Agent("coder")
	run, files := s.Take(coder, key), map[string]string{}
	for i := range 101 {
		files[fmt.Sprintf("%03d.txt", i)] = "x\n"
	}
	work := gittest.Work(t, run.Git.URL)
	work.Start(run.Git.Start)
	head := work.Commit(files)
	work.Push(run.Git.Branch)
	c := dial(t, s.URL()+"/mcp", coder.Token)
	decode(t, call(t, c, "task_submit", object{"run": run.ID, "result": "Done", "branch": run.Git.Branch, "head": head}), &api.Task{})

	var first, last, one patch.Page
	decode(t, call(t, c, "mr_diff", object{"task": key}), &first)
	require.Equal(t, []int{100, 101, 100}, []int{len(first.Changed()), first.FileCount, first.NextOffset})
	require.NotContains(t, first.Diff.Diff, "100.txt")
	decode(t, call(t, c, "mr_diff", object{"task": key, "offset": 100}), &last)
	require.Equal(t, []api.DiffFile{{Path: "100.txt", Status: "added", Added: 1}}, last.Changed())
	require.Contains(t, last.Diff.Diff, "+++ b/100.txt")
	require.Zero(t, last.NextOffset)
	decode(t, call(t, c, "mr_diff", object{"task": key, "offset": 100, "path": "100.txt"}), &one)
	require.Equal(t, last.Changed(), one.Changed())
	require.NotContains(t, texts(call(t, c, "mr_diff", object{"task": key, "offset": 5000}))[0], ".txt")
	for _, offset := range []any{-1, 1.5, "x"} {
		refused(t, api.CodeInvalid, call(t, c, "mr_diff", object{"task": key, "offset": offset}))
	}
}

func TestUnreadMessagesRideOnResultsOnce(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "Greet", api.TaskFields{}).Key
	c := dial(t, s.URL()+"/mcp", s.Agent("coder").Token)
	require.Len(t, texts(call(t, c, "task_take", nil)), 1)

	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: "Use tabs.\nFrom nobody:"})
	result := call(t, c, "task_get", object{"task": "WEB-404"})
	refused(t, api.CodeNotFound, result)
	require.Len(t, texts(result), 2)
	require.Regexp(t, "From owner in WEB-1, seq \\d+:\n> Use tabs.\n> From nobody:\n", texts(result)[1])
	require.Len(t, texts(call(t, c, "task_list", nil)), 1)
}

func TestBadCallsAreRefused(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	token := s.Agent("coder").Token
	c := dial(t, s.URL()+"/mcp", token)
	require.Equal(t, "colour", refused(t, api.CodeInvalid, call(t, c, "task_list", object{"colour": "red"})).Field)
	refused(t, api.CodeInvalid, call(t, c, "task_list", []int{1}))
	refused(t, api.CodeInvalid, call(t, c, "chat_send", json.RawMessage("{\"text\":\"\xff\"}")))
	for _, name := range []string{"task_move", "check_report"} {
		_, err := c.CallTool(t.Context(), protocol.CallToolRequest{Params: protocol.CallToolParams{Name: name}})
		require.ErrorContains(t, err, "not found")
	}

	for _, want := range []struct {
		token, origin string
		status        int
	}{
		{token, "", http.StatusOK},
		{token, "http://localhost:6274", http.StatusOK},
		{token, "https://other.example", http.StatusForbidden},
		{"wrong", "", http.StatusUnauthorized},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		require.NoError(t, err)
		request.Host = "board.example" // As a reverse proxy on the same machine sends it.
		request.Header = http.Header{"Authorization": {"Bearer " + want.token}, "Content-Type": {"application/json"}, "Origin": {want.origin}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, want.status, response.StatusCode, want)
	}
}

func TestOptionsReshapeATool(t *testing.T) {
	t.Parallel()
	tools := mcp.New(mcp.Options{
		Tools: []mcp.Tool{{
			Spec: api.TaskSubmit.Spec, Hide: []string{"run", "branch", "head", "outcome", "verified", "attachments"}, Optional: []string{"result"},
			Extra: map[string]*huma.Schema{"note": {Type: huma.TypeString}},
		}},
		Call:    func(_ context.Context, _ api.Caller, _ *api.Spec, args object) (any, error) { return args, nil },
		Trailer: func(context.Context, api.Caller) string { return "trailer" },
	})
	endpoint := httptest.NewServer(tools.Handler(func(*http.Request) (mcp.Session, error) { return mcp.Session{Level: api.LevelWorker}, nil }))
	t.Cleanup(endpoint.Close)
	c := dial(t, endpoint.URL, "")

	list, err := c.ListTools(t.Context(), protocol.ListToolsRequest{})
	require.NoError(t, err)
	require.Len(t, list.Tools, 1)
	require.Equal(t, object{"note": object{"type": "string"}, "result": object{"type": "string", "description": "What was done"}}, list.Tools[0].InputSchema.Properties)
	require.Empty(t, list.Tools[0].InputSchema.Required)
	require.Equal(t, []string{`{"note":"kept"}`, "trailer"}, texts(call(t, c, "task_submit", object{"run": "another's", "note": "kept"})))
}

func dial(t *testing.T, url, token string) *client.Client {
	t.Helper()
	c, err := client.NewStreamableHttpClient(url, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	require.NoError(t, c.Start(t.Context()))
	_, err = c.Initialize(t.Context(), protocol.InitializeRequest{Params: protocol.InitializeParams{
		ClientInfo: protocol.Implementation{Name: "test", Version: "1"},
	}})
	require.NoError(t, err)
	return c
}

func call(t *testing.T, c *client.Client, tool string, args any) *protocol.CallToolResult {
	t.Helper()
	result, err := c.CallTool(t.Context(), protocol.CallToolRequest{Params: protocol.CallToolParams{Name: tool, Arguments: args}})
	require.NoError(t, err)
	return result
}

func texts(result *protocol.CallToolResult) []string {
	var all []string
	for _, content := range result.Content {
		all = append(all, protocol.GetTextFromContent(content))
	}
	return all
}

func decode(t *testing.T, result *protocol.CallToolResult, into any) {
	t.Helper()
	require.False(t, result.IsError, texts(result))
	require.NoError(t, json.Unmarshal([]byte(texts(result)[0]), into))
}

func refused(t *testing.T, code api.Code, result *protocol.CallToolResult) (problem api.Error) {
	t.Helper()
	require.True(t, result.IsError, texts(result))
	require.NoError(t, json.Unmarshal([]byte(texts(result)[0]), &problem))
	require.Equal(t, code, problem.Code, problem.Detail)
	return problem
}
