package exchange_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/internal/postgres/pgtest"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func board(t *testing.T) *st.Server {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	return s
}

func sample(t *testing.T, name string) string {
	data, err := os.ReadFile("format/testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func bring(t *testing.T, s *st.Server, project, file string, dryRun bool) api.ImportReport {
	t.Helper()
	report, err := s.Owner.Import(t.Context(), project, strings.NewReader(file), dryRun, "")
	require.NoError(t, err)
	return report
}

func export(t *testing.T, s *st.Server, project, format string) string {
	t.Helper()
	content, err := s.Owner.Export(t.Context(), project, format)
	require.NoError(t, err)
	data, err := io.ReadAll(content)
	require.NoError(t, errors.Join(err, content.Close()))
	return string(data)
}

func TestAPreviewChangesNothingAndARepeatAddsNothing(t *testing.T) {
	s := board(t)
	events := len(s.Events())
	preview := bring(t, s, "WEB", sample(t, "tasks-excel.csv"), true)
	require.Equal(t, []int{3, 0, 1}, []int{preview.Created, preview.Existing, preview.Ready})
	require.Empty(t, preview.Tasks[0].Key)
	require.Len(t, s.Events(), events)

	require.Equal(t, "WEB-1", bring(t, s, "WEB", sample(t, "tasks-excel.csv"), false).Tasks[0].Key, "a preview uses up no numbers")
	second := s.Task("WEB-2")
	require.Equal(t, "Две строки:\nпервая и вторая", *second.Description)
	require.Equal(t, []string{"отчёты", "csv"}, second.Labels)

	again := bring(t, s, "web", sample(t, "tasks.csv")+"One more,,,,\n", false)
	require.Equal(t, []int{1, 3, 0}, []int{again.Created, again.Existing, again.Ready})
	require.Equal(t, "One more", s.Task("WEB-4").Title)
}

func TestBeadsKeepTheirGraphAndComments(t *testing.T) {
	s := board(t)
	s.Agent("user-2")
	report := bring(t, s, "WEB", sample(t, "beads.jsonl"), false)
	require.Equal(t, []int{6, 3, 0}, []int{report.Created, report.Comments, report.Ready})
	require.Contains(t, report.Warnings, "Row 2. The assignee “user-1” is not in this project, and is dropped.")
	require.Len(t, s.Task("WEB-3").Children, 2)
	rest := s.Task("WEB-5")
	require.Equal(t, []string{"WEB-1"}, rest.DependsOn)
	require.Equal(t, "user-2", rest.Assignee)
	require.Equal(t, "user-1 (2026-12-25): Начал работу", s.Events(api.EventMessage)[0].Data.Text)

	require.Zero(t, bring(t, s, "WEB", sample(t, "beads.jsonl"), false).Created)
	require.Len(t, s.Events(api.EventMessage), 3)
	later := bring(t, s, "WEB", "Title,Status,Parent,Depends on\nLater,todo,tb-haq,\"WEB-6, gone\"", false).Tasks[0]
	task := s.Task(later.Key)
	require.Equal(t, []any{"WEB-3", []string{"WEB-6"}, api.StatusBacklog}, []any{task.Parent, task.DependsOn, task.Status})
}

func TestAnImportIsAllOrNothingAndWakesNobody(t *testing.T) {
	s := board(t)
	coder := s.Member("coder", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Responder: api.Set("coder")}})
	for file, want := range map[string]string{
		"Title,Status\nGood,todo\n\"Bad,todo": "Row 3. A quoted cell does not end",
		"Title,Policy JSON\nGood,\nBad,soon":  "Row 3. Column “Policy JSON”",
	} {
		_, err := s.Owner.Import(t.Context(), "WEB", strings.NewReader(file), false, "")
		require.ErrorContains(t, err, want)
	}
	_, err := coder.Import(t.Context(), "WEB", strings.NewReader("Title\nMine"), false, "")
	require.Equal(t, api.CodeForbidden, api.CodeOf(err))
	require.Empty(t, s.Events(api.EventTaskCreated))

	require.Equal(t, 1, bring(t, s, "WEB", "Title,Description,Comment\nAsk @coder,@coder go,@coder now", false).Comments)
	require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
}

func TestExportThenImportGivesTheSameTasks(t *testing.T) {
	s := board(t)
	s.Agent("coder", "go")
	s.Todo("WEB", "=1+1", api.TaskFields{
		Description: api.Set("- one\n- \"два\"\n"), Acceptance: api.Set("@all"), Priority: api.Set(0), Gated: api.Set(true),
		Labels: api.Set([]string{"a, b", "ё"}), Policy: api.Set(api.PolicyPatch{AgentApprovals: api.Set(2)}),
	})
	s.Todo("WEB", "Child", api.TaskFields{Parent: api.Set("WEB-1"), Assignee: api.Set("coder"), Capabilities: api.Set([]string{"go"}),
		Profile: api.Set("strong")})
	s.Todo("WEB", "Later", api.TaskFields{
		DependsOn: api.Set([]string{"WEB-2"}), NotBefore: api.Set(time.Date(2099, 1, 2, 3, 4, 5, 0, time.UTC)),
		Command: api.Set(api.Command{Name: "test", Args: []string{"-v"}}),
	})
	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: s.Todo("WEB", "Dropped", api.TaskFields{}).Key, Status: api.StatusCancelled})
	message := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: "WEB-3", Text: "frist"})
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: message.Seq, Text: "first"})
	require.Contains(t, export(t, s, "WEB", api.FormatCSV), "\nWEB-1,'=1+1,")

	for project, format := range map[string]string{"LINES": api.FormatJSONL, "TABLE": api.FormatCSV} {
		s.Project(project, api.ProjectFields{})
		file := export(t, s, "WEB", format)
		require.Empty(t, bring(t, s, project, file, false).Warnings)
		for _, number := range []string{"-1", "-2", "-3", "-4"} {
			want, got := s.Task("WEB"+number).Task, s.Task(project+number).Task
			got.Parent = strings.Replace(got.Parent, project, "WEB", 1)
			for i, key := range got.DependsOn {
				got.DependsOn[i] = strings.Replace(key, project, "WEB", 1)
			}
			require.Len(t, got.WaitingFor, len(want.WaitingFor))
			got.Key, got.Project, got.Version, got.WaitingFor = want.Key, want.Project, want.Version, want.WaitingFor
			got.CreatedAt, got.UpdatedAt = want.CreatedAt, want.UpdatedAt
			require.Equal(t, want, got, format)
		}
		require.Zero(t, bring(t, s, "WEB", file, false).Created, "an export adds nothing to its own project")
	}
	require.Regexp(t, `"text":"owner \([0-9-]+\): first"`, export(t, s, "LINES", api.FormatJSONL))

	outsider := s.Member("outsider", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"TABLE"})})
	_, err := outsider.Export(t.Context(), "WEB", api.FormatCSV)
	require.Equal(t, api.CodeNotFound, api.CodeOf(err))
}

func TestAFeatureHoldsItsUnapprovedPartsBackThroughAnExport(t *testing.T) {
	s := st.New(t)
	s.Project("WEB", st.Approvals(1, 0))
	coder := s.Agent("coder")
	// WEB-1 to WEB-4 are in review, and WEB-5 to WEB-8 have been approved.
	for _, approved := range []bool{false, true} {
		feature := s.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true)}).Key
		part := s.Todo("WEB", "Index", api.TaskFields{Parent: api.Set(feature)}).Key
		after := api.TaskFields{DependsOn: api.Set([]string{part}), Command: api.Set(api.Command{Name: "deploy"})}
		s.Todo("WEB", "Deploy outside", after)
		after.Parent = api.Set(feature)
		s.Todo("WEB", "Deploy inside", after)
		require.Equal(t, api.StatusDone, s.Submit(coder, s.Take(coder, part)).Status)
		if approved {
			s.Judge(feature, api.Approve)
		}
	}
	for project, format := range map[string]string{"LINES": api.FormatJSONL, "TABLE": api.FormatCSV} {
		s.Project(project, st.Approvals(1, 0))
		report := bring(t, s, project, export(t, s, "WEB", format), false)
		require.Empty(t, append(report.Warnings, report.IgnoredColumns...))
		require.True(t, s.Task(project+"-1").Feature)
		for number, held := range map[string]bool{"-3": true, "-4": true, "-7": false, "-8": false} {
			require.Equal(t, held, slices.Contains(s.Waits(project+number), api.WaitDependency), project+number)
		}
	}
}

func TestAWorkflowKeepsItsRulesThroughAnExport(t *testing.T) {
	s := board(t)
	s.Project("COPY", api.ProjectFields{})
	agent := s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "release", Source: `
steps:
  - {id: judge, title: Judge, advice: true}
  - {id: ship, title: Ship, when: {step: judge, outcome: ship}}`})
	st.Do(t, s.Owner, api.TemplateStart, api.TemplateStartInput{Template: "release", Project: "WEB", Title: "Release"})
	report := bring(t, s, "COPY", export(t, s, "WEB", api.FormatJSONL), false)
	require.Empty(t, append(report.Warnings, report.IgnoredColumns...))

	st.Refused(t, api.CodeForbidden, agent, api.TaskUpdate, api.TaskUpdateInput{Task: "COPY-3", TaskFields: api.TaskFields{DependsOn: api.Clear[[]string]()}})
	require.Equal(t, api.StatusDone, s.Submit(agent, s.Take(agent, "COPY-2")).Status)
	require.Equal(t, "skipped", s.Task("COPY-3").Outcome)

	orphan := bring(t, s, "COPY", `{"_type":"task","title":"Lone","status":"todo","when":{"task":"gone","outcome":"ship"}}`, false)
	require.Equal(t, api.StatusBacklog, orphan.Tasks[0].Status)
}

func TestNamingTasksDoesNotReadTheirTexts(t *testing.T) {
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	var keys []string
	for range 40 {
		keys = append(keys, s.Todo("WEB", "Long", api.TaskFields{Description: api.Set(strings.Repeat("x", 250_000))}).Key)
	}
	tb.Observe(t, s.Config.DatabaseURL).Until("seq = (select seq from log_head) from search_position")
	file := "id,title,depends on\nWEB-1,Long,\nNEW-1,Last,\"" + strings.Join(keys, ",") + "\"\n"
	alloctest.AtMost(t, 6, func() {
		report := bring(t, s, "WEB", file, true)
		require.Contains(t, report.Tasks[0].Description, "xxx")
		require.Len(t, report.Tasks[1].DependsOn, len(keys))
	})
}
