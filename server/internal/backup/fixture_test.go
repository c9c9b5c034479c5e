package backup_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server/servertest"
)

var record = flag.String("record", "", "write testdata/`NAME`.zip and .json from this build; a released one is never written again")

// memory is what a board answered before it was archived.
type memory struct {
	AgentToken string
	Readings   []reading
}

type reading struct {
	Operation string
	Input     map[string]any
	Result    any
}

func TestEveryEarlierBoardOpensWhole(t *testing.T) {
	t.Parallel()
	if *record != "" {
		recordFixture(t, filepath.Join("testdata", *record))
	}
	archives, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, path := range archives {
		text, err := os.ReadFile(strings.TrimSuffix(path, ".zip") + ".json")
		require.NoError(t, err)
		var was memory
		require.NoError(t, json.Unmarshal(text, &was))

		s := revive(t, path, nil)
		for _, r := range was.Readings {
			var now any
			require.NoError(t, s.Owner.Call(t.Context(), r.Operation, r.Input, &now))
			requireKept(t, fmt.Sprint(path, " ", r.Operation, r.Input), r.Result, now)
		}
		// The old board also goes on: its tokens work, and its waiting work moves.
		coder := client.New(s.URL(), was.AgentToken)
		review := api.TaskReviewInput{Task: "WEB-2", Revision: s.Task("WEB-2").Revision, Verdict: api.Approve}
		servertest.Do(t, s.Owner, api.TaskReview, review)
		require.NotNil(t, servertest.Do(t, coder, api.TaskTake, api.TaskTakeInput{Task: "WEB-5"}).Run)
		require.Equal(t, "WEB-7", s.Todo("WEB", "New", api.TaskFields{}).Key)
	}
}

// requireKept allows a later build to add fields, and items at a list's end.
func requireKept(t *testing.T, at string, was, now any) {
	t.Helper()
	switch was := was.(type) {
	case map[string]any:
		require.IsType(t, was, now, at)
		for name, value := range was {
			requireKept(t, at+"."+name, value, now.(map[string]any)[name])
		}
	case []any:
		require.IsType(t, was, now, at)
		require.GreaterOrEqual(t, len(now.([]any)), len(was), at)
		for i, value := range was {
			requireKept(t, fmt.Sprintf("%s[%d]", at, i), value, now.([]any)[i])
		}
	default:
		require.Equal(t, was, now, at)
	}
}

func recordFixture(t *testing.T, name string) {
	s := servertest.New(t)
	was := memory{AgentToken: fill(t, s)}
	read := func(spec *api.Spec, input map[string]any) {
		var result map[string]any
		require.NoError(t, s.Owner.Call(t.Context(), spec.Name, input, &result))
		for _, passing := range []string{"head", "epoch", "online"} {
			delete(result, passing)
		}
		was.Readings = append(was.Readings, reading{spec.Name, input, result})
	}
	for n := 1; n <= 6; n++ {
		read(api.TaskGet.Spec, map[string]any{"task": fmt.Sprint("WEB-", n)})
	}
	read(api.ProjectList.Spec, nil)
	read(api.AskList.Spec, nil)
	read(api.RunList.Spec, nil)
	read(api.MemberGet.Spec, map[string]any{"member": "coder"})
	read(api.EventList.Spec, map[string]any{"after": 0, "limit": api.MaxLimit})
	read(api.FileRead.Spec, map[string]any{"project": "WEB", "path": "docs/план.md"})
	read(api.FileVersions.Spec, map[string]any{"project": "WEB", "path": "docs/план.md"})
	read(api.BoardSearch.Spec, map[string]any{"q": "выгрузка"})

	path, _ := save(t, s.Config)
	archive, err := os.ReadFile(path)
	require.NoError(t, err)
	text, err := json.MarshalIndent(was, "", "\t")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name+".zip", archive, 0o644))
	require.NoError(t, os.WriteFile(name+".json", append(text, '\n'), 0o644))
}

// fill leaves tasks that are done, in review, asked about, held, blocked and cancelled.
func fill(t *testing.T, s *servertest.Server) (agentToken string) {
	s.Project("WEB", api.ProjectFields{Instructions: api.Set("Write tests.\n\tBack\\slash, 'quotes' and 🙂")})
	coder := s.Agent("coder", "go")
	take := func(c api.Caller, title string) api.RunWrite {
		task := s.Todo("WEB", title, api.TaskFields{Description: api.Set("First line\nSecond line"), Labels: api.Set([]string{"a b", "ё"})})
		return api.RunWrite{Run: servertest.Do(t, c, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Run.ID}
	}
	run := take(coder, "Выгрузка в CSV")
	servertest.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: run,
		Entries: []api.Entry{{Kind: api.EntryText, Text: "Working"}}, Usage: &api.Usage{InputTokens: 10, CostUSD: new(0.1)}})
	done := servertest.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: run, Result: "Finished"})
	servertest.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: done.Key, Revision: done.Revision, Verdict: api.Approve, Comment: "Good"})
	servertest.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: take(coder, "In review"), Result: "Look"})
	servertest.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: take(coder, "Asked"), Text: "Which?", Options: []string{"This", "That"}})
	take(s.Owner, "Held by a person")
	s.Todo("WEB", "Blocked", api.TaskFields{DependsOn: api.Set([]string{"WEB-2"})})
	servertest.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: s.Todo("WEB", "Dropped", api.TaskFields{}).Key, Status: api.StatusCancelled})

	upload(t, s, "docs/план.md", "# Draft")
	file := upload(t, s, "docs/план.md", "# Plan")
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "See the plan", Attachments: []string{file.ID}})
	return coder.Token
}
