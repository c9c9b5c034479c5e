package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("LC_ALL", "C") // The tests read English, whatever the developer's locale.
	pgtest.Main(m)
}

func TestARefusalFollowsTheLocale(t *testing.T) {
	board(t)
	require.Contains(t, run(t, "", "task", "get", "WEB-9").err, "There is no task “WEB-9”.")
	t.Setenv("LC_ALL", "ru_RU.UTF-8")
	require.Contains(t, run(t, "", "task", "get", "WEB-9").err, "Задачи «WEB-9» нет.")
}

func TestEveryOperationIsACommand(t *testing.T) {
	for _, spec := range api.Operations() {
		if !spec.SocketOnly {
			require.Contains(t, ok(t, append(strings.Split(spec.Name, "."), "--help")...), spec.Summary)
			for _, name := range spec.Args {
				require.Contains(t, spec.InputSchema().Properties, name, spec.Name)
			}
		}
	}
}

func TestFlagsSetNestedFieldsAndClearThem(t *testing.T) {
	s := board(t)
	ok(t, "project", "update", "web", "--policy", `{"human_approvals": 0, "checks": ["other"]}`, "--policy.checks", "test, lint", "--daily-budget.cost-usd", "2.5", "--paused")
	project := servertest.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"})
	require.Equal(t, api.Policy{Checks: []string{"test", "lint"}, CIOptional: []string{}, Merge: api.MergeCommit}, project.Policy)
	require.Equal(t, 2.5, *project.DailyBudget.CostUSD)
	require.True(t, project.Paused)

	created := run(t, "Line one\nline two", "task", "create", "Экспорт в CSV", "--project", "WEB", "--priority", "0",
		"--labels", "a,b", "--labels", "c", "--assignee", "owner", "--from-file", "description=-")
	require.Contains(t, created.out, "key: WEB-1\nproject: WEB\ntitle: Экспорт в CSV\ndescription:\n  | Line one\n  | line two\n")
	task := s.Task("WEB-1")
	require.Equal(t, []any{0, []string{"a", "b", "c"}, "owner"}, []any{task.Priority, task.Labels, task.Assignee})

	require.NoError(t, json.Unmarshal([]byte(ok(t, "task", "update", "WEB-1", "--clear", "assignee", "--labels=", "--json")), &task))
	task = s.Task("WEB-1")
	require.Equal(t, []any{0, []string{}, ""}, []any{task.Priority, task.Labels, task.Assignee})
}

func TestExcessiveInputIsRefusedBeforeItIsDecoded(t *testing.T) {
	board(t)
	wide := "[" + strings.Repeat("0,", 400_000) + "0]"
	for _, c := range []struct {
		stdin, flag, want string
		mib               int
	}{
		{`{"tasks":` + wide + "}", "--input=-", "tasks: The JSON has more than 1000 items", 12},
		{wide, "--from-file=tasks=-", "has more than 1000 items", 12},
		// Under the race detector, reading as far as the limit of 4 MiB allocates five times that.
		{strings.Repeat(" ", 40<<20), "--input=-", "at most 1 MiB", 30},
	} {
		alloctest.AtMost(t, c.mib, func() { require.Contains(t, run(t, c.stdin, "task", "plan", "--project", "WEB", c.flag).err, c.want) })
	}
}

func TestListsAreTablesWithPages(t *testing.T) {
	board(t)
	plan := `{"project": "NOT", "tasks": [{"ref": "a", "title": "First"}, {"ref": "b", "title": "Second"}, {"ref": "c", "title": "Third"}]}`
	require.Zero(t, run(t, plan, "task", "plan", "--input", "-", "--project", "WEB").code)

	page := run(t, "", "task", "list", "--status", "backlog,todo", "--limit", "2")
	require.Equal(t, ""+
		"KEY    STATUS   PRIORITY  MEMBER  TITLE   WAITING\n"+
		"WEB-1  backlog  2                 First\n"+
		"WEB-2  backlog  2                 Second\n", page.out)
	require.Contains(t, page.err, "--all")

	var all api.List[api.Task]
	require.NoError(t, json.Unmarshal([]byte(ok(t, "task", "list", "--limit", "2", "--all", "--json")), &all))
	require.Len(t, all.Items, 3)
	require.Empty(t, all.NextCursor)
	require.Contains(t, ok(t, "__complete", "task", "get", "web-"), "WEB-2\tSecond\n")
	require.Contains(t, ok(t, "__complete", "task", "move", "WEB-1", ""), "cancelled\n")
}

func TestUsersTextCannotDriveTheTerminal(t *testing.T) {
	s := board(t)
	const hostile = "a\x1b]0;title\x07b\u009b31mc\u202ed\re"
	s.Todo("WEB", "Title", api.TaskFields{Description: api.Set(hostile)})
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: hostile})

	for _, line := range []string{"task get WEB-1", "event list", "event list --json"} {
		out := ok(t, strings.Fields(line)...)
		require.Contains(t, out, `a\u001b]0;title\u0007b\u009b31mc\u202ed`, line)
		require.False(t, strings.ContainsAny(out, "\x1b\x07\u009b\u202e\r"), line)
	}
	var task api.Task
	require.NoError(t, json.Unmarshal([]byte(ok(t, "task", "get", "WEB-1", "--json")), &task))
	require.Equal(t, hostile, *task.Description, "JSON keeps the text exactly")
}

func TestExitCodesAreHonest(t *testing.T) {
	s := board(t)
	for line, want := range map[string]outcome{
		"task get WEB-9": {code: 1, err: "not_found"},
		"task create x --project WEB --priority 9": {code: 1, err: "priority"},
		"task get":                                {code: 2, err: "missing TASK"},
		"task get a b":                            {code: 2, err: "at most 1"},
		"task create x":                           {code: 2, err: "missing --project"},
		"task move WEB-1 finished":                {code: 2, err: "give one of backlog"},
		"task list --limit many":                  {code: 2, err: "whole number"},
		"task update WEB-1 --clear title":         {code: 2, err: "cannot be cleared"},
		"task update WEB-1 --gated --clear gated": {code: 2, err: "both given and cleared"},
		"task plan --input -":                     {code: 2, err: "one JSON object"},
		"chat send \xff":                          {code: 2, err: "not UTF-8"},
		"task fetch":                              {code: 2, err: "unknown command"},
	} {
		got := run(t, "[]", strings.Fields(line)...)
		require.Equal(t, want.code, got.code, line)
		require.Contains(t, got.err, want.err, line)
		require.Empty(t, got.out, line)
	}
	s.Stop()
	require.Contains(t, run(t, "", "status").err, "cannot reach "+s.URL())
	t.Setenv("TEAMBOARD_TOKEN", "")
	require.Equal(t, envflag.ExitUsage, run(t, "", "status").code)
}

func TestABadTokenIsNamedWithWhereToGetAnother(t *testing.T) {
	s := board(t)
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte("tb_wrong\n"), 0o600))
	for name, c := range map[string]struct {
		locale, token, file string
		code                int
		says                string
	}{
		"wrong":               {"C", "tb_wrong", "", 1, "unauthenticated: The board at " + s.URL() + " refuses the token from TEAMBOARD_TOKEN\\..*New token"},
		"wrong in a file":     {"C", "", file, 1, `from TEAMBOARD_TOKEN_FILE\..*New token`},
		"wrong, in Russian":   {"ru_RU.UTF-8", "tb_wrong", "", 1, `не принимает токен из TEAMBOARD_TOKEN\..*Новый токен`},
		"missing":             {"C", "", "", 2, "Set TEAMBOARD_TOKEN .*TEAMBOARD_TOKEN_FILE.*New token"},
		"missing, in Russian": {"ru_RU.UTF-8", "", "", 2, "Укажите токен участника в TEAMBOARD_TOKEN .*Новый токен"},
	} {
		t.Setenv("LC_ALL", c.locale)
		t.Setenv("TEAMBOARD_TOKEN", c.token)
		t.Setenv("TEAMBOARD_TOKEN_FILE", c.file)
		for _, line := range []string{"status", "status --json", "task list --json", "report", "export", "file get WEB a.txt", "file put WEB a.txt", "mcp"} {
			got := run(t, "", strings.Fields(line)...)
			require.Equal(t, c.code, got.code, "%s: %s", name, line)
			require.Regexp(t, c.says, got.err, "%s: %s", name, line)
			require.NotRegexp(t, "Bearer|tb_wrong", got.err, "%s: %s", name, line)
			require.Empty(t, got.out, "%s: %s", name, line)
		}
	}
}

func TestStatusShowsTheTeamItsRunsAndItsAsks(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	s.Todo("WEB", "Clean up", api.TaskFields{})
	taken := servertest.Do(t, coder, api.TaskTake, api.TaskTakeInput{})
	servertest.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, Kind: api.AskPermission, Text: "make clean"})
	ok(t, "board", "update", "--responder", "coder")

	require.Regexp(t, `(?s)Team \(2\).*coder +agent +worker +yes.*Live runs \(1\).*work +WEB-1 +coder.*Open Asks \(1\).*permission +WEB-1 +coder +make clean`, ok(t, "status"))
	ok(t, "board", "update", "--paused")
	require.Contains(t, ok(t, "status"), "Everything is paused")
}

func TestFilesTravelExactly(t *testing.T) {
	board(t)
	const content = "\x00\xff\x1b[2J\r\n"
	require.Contains(t, run(t, content, "file", "put", "WEB", "docs/отчёт #1.bin").out, "version 1, 8 bytes")
	require.Equal(t, content, ok(t, "file", "get", "WEB", "docs/отчёт #1.bin"))

	path := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	require.Contains(t, run(t, "", "file", "get", "WEB", "docs/отчёт #1.bin", path).err, "--force")
	require.Equal(t, envflag.ExitFailure, run(t, "", "file", "get", "WEB", "absent", path, "--force").code)
	ok(t, "file", "put", "WEB", "mine.txt", path)
	require.Equal(t, "mine\n", ok(t, "file", "read", "WEB", "mine.txt"))
}

func TestImportPreviewsAndExportReturns(t *testing.T) {
	s := board(t)
	const sheet = "title,priority,colour\nFix the login,1,red\n"
	preview := run(t, sheet, "import", "-", "--project", "WEB", "--dry-run")
	require.Regexp(t, `(?s)Fix the login.*Would create 1 tasks.*Ignored columns: colour`, preview.out, preview.err)
	require.Empty(t, s.Events(api.EventTaskCreated))
	require.Contains(t, run(t, sheet, "import", "-", "--project", "WEB").out, "WEB-1")

	path := filepath.Join(t.TempDir(), "tasks.csv")
	ok(t, "export", path)
	s.Project("APP", api.ProjectFields{})
	require.Equal(t, envflag.ExitUsage, run(t, "", "export").code)
	ok(t, "import", path, "--project", "APP")
	require.Equal(t, "Fix the login", s.Task("APP-1").Title)
}

// board starts a tracker with the project WEB, and points the commands at it.
func board(t *testing.T) *servertest.Server {
	t.Helper()
	s := servertest.New(t)
	t.Setenv("TEAMBOARD_URL", s.URL())
	t.Setenv("TEAMBOARD_TOKEN", servertest.OwnerToken)
	ok(t, "project", "create", "WEB", "Web site")
	return s
}

type outcome struct {
	code     int
	out, err string
}

func run(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	root := &cobra.Command{Use: "teamboard"}
	cli.AddCommands(root)
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	code := envflag.Execute(t.Context(), root)
	return outcome{code, stdout.String(), stderr.String()}
}

func ok(t *testing.T, args ...string) string {
	t.Helper()
	got := run(t, "", args...)
	require.Equal(t, envflag.ExitOK, got.code, got.err)
	return got.out
}

func TestWordsThatSettleNothingGetTheOptions(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "T", api.TaskFields{Capabilities: api.Set([]string{"rust"})})
	id := s.OpenAsks()[0].ID
	require.Contains(t, run(t, "", "ask", "answer", id, "We shall see").err, "still open. Mend its cause, or answer cancel.")
	require.Empty(t, run(t, "", "ask", "answer", id, "cancel").err)
}

func TestStatusSaysWhyAnAgentIsStopped(t *testing.T) {
	s := board(t)
	for _, name := range []string{"coder", "tester"} {
		servertest.Do(t, s.Agent(name), api.MemberUpdate, api.MemberUpdateInput{Member: name,
			RunnerProblems: api.Set([]api.RunnerProblem{{Code: api.ProblemStart, Agent: "reviewer", Text: "set\nREVIEWER_TOKEN"}})})
		s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Actor == name })
	}
	s.Agent("gone")
	ok(t, "token", "revoke", servertest.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "gone"}).Items[0].ID)
	require.Contains(t, ok(t, "status"), "Problems (2)\nThe runner of coder has stopped reviewer: set REVIEWER_TOKEN\ngone has no token")
}

func TestStatusSaysWhyReadyTasksAreNotTaken(t *testing.T) {
	s := board(t)
	s.Agent("coder")
	require.NotContains(t, ok(t, "status"), "Unattended")
	plan := api.TaskPlanInput{Project: "WEB", Status: api.StatusTodo}
	for _, ref := range strings.Split("abcdefghijklmnopqrstu", "") {
		plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: ref, Title: "Part " + ref})
	}
	servertest.Do(t, s.Owner, api.TaskPlan, plan)

	require.Regexp(t, `(?s)Unattended \(21\).*WEB-1 +Part a +coder is offline\..*WEB-20 [^\n]*\nSee them all`, ok(t, "status"))
	require.Regexp(t, `WEB-21 .*coder is offline`, ok(t, "task", "list", "--unattended", "--all"))
}

func TestATaskShowsTheCostOfItsSubtasks(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	parent := s.Todo("WEB", "Parent", api.TaskFields{}).Key
	run := s.Take(coder, s.Todo("WEB", "Child", api.TaskFields{Parent: api.Set(parent)}).Key)
	servertest.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: api.RunWrite{Run: run.ID}, Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(1.25)}})

	require.Contains(t, ok(t, "task", "get", parent), "\ncost usd: 1.25\n")
}

func TestReportTakesHowLongAgo(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	s.Judge(s.Submit(coder, s.Take(coder, s.Todo("WEB", "Login", api.TaskFields{}).Key)).Key, api.Approve)

	require.Contains(t, ok(t, "report"), "- WEB-1 Login\n")
	require.Contains(t, ok(t, "report", "--since", "12h", "--lang", "ru"), "Завершена 1 задача")
	require.Equal(t, "Nothing needs you.\n\nNothing has merged or finished.\n", ok(t, "report", "--since", "2999-01-01T00:00:00Z"))
	require.Equal(t, ok(t, "report", "--since", "12h"), ok(t, "report", "--since", "2d"))
	require.Contains(t, ok(t, "report", "--since", "2999-01-01"), "Nothing has merged or finished.")
	require.Equal(t, envflag.ExitUsage, run(t, "", "report", "--since", "yesterday").code)
}
