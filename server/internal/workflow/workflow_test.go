package workflow_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type team struct {
	*st.Server
	t *testing.T
	// agent is a manager, so what it cannot do no agent can.
	agent st.Member
	clock *testclock.Clock
}

func newTeam(t *testing.T) team {
	t.Parallel()
	clock := &testclock.Clock{}
	s := st.New(t, clock.Use)
	s.Project("WEB", api.ProjectFields{})
	fields := api.MemberFields{Level: api.LevelManager, Runner: api.Set(true), Commands: api.Set([]string{"test"})}
	return team{s, t, s.Member("architect", api.KindAgent, fields), clock}
}

func (m team) put(name, source string) api.Template {
	m.t.Helper()
	return st.Do(m.t, m.Owner, api.TemplatePut, api.TemplatePutInput{Name: name, Source: source})
}

func (m team) start(name string, params map[string]string) api.Task {
	m.t.Helper()
	return st.Do(m.t, m.agent, api.TemplateStart, api.TemplateStartInput{Template: name, Project: "WEB", Title: "Login", Params: params})
}

// work takes the next task, which must have the title, splits it into any subtasks, and submits.
func (m team) work(title, outcome string, subtasks ...api.PlannedTask) api.Task {
	m.t.Helper()
	taken := st.Do(m.t, m.agent, api.TaskTake, api.TaskTakeInput{})
	require.NotNil(m.t, taken.Task, title)
	require.Equal(m.t, title, taken.Task.Title)
	if len(subtasks) > 0 {
		st.Do(m.t, m.agent, api.TaskPlan, api.TaskPlanInput{Write: api.Write{Run: taken.Run.ID}, Project: "WEB", Parent: taken.Task.Key, Tasks: subtasks})
	}
	return st.Do(m.t, m.agent, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, Result: "Done", Outcome: outcome})
}

func (m team) approve(task api.Task) {
	m.t.Helper()
	require.Equal(m.t, api.StatusInReview, task.Status, task.Title)
	m.nothingIsReady()
	st.Do(m.t, m.Owner, api.TaskReview, api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: api.Approve})
}

func (m team) nothingIsReady() {
	m.t.Helper()
	require.Nil(m.t, st.Do(m.t, m.agent, api.TaskTake, api.TaskTakeInput{}).Task)
}

func subtask(title string) api.PlannedTask { return api.PlannedTask{Ref: title, Title: title} }

func TestStory(t *testing.T) {
	m := newTeam(t)
	root := m.start("Story", map[string]string{"details": "With {{title}} and a passkey"})
	require.Equal(t, "With {{title}} and a passkey", *root.Description)
	m.work("Specify: Login", "")
	m.work("Design: Login", "")
	plan := m.work("Break down and apply: Login", "", subtask("Form"))

	other := m.Member("other", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	form, verify := m.Task(plan.Key).Children[0], m.Task(root.Key).Children[3]
	for _, agent := range []st.Member{m.agent, other} {
		_, err := api.TaskReview.Call(t.Context(), agent, api.TaskReviewInput{Task: plan.Key, Revision: plan.Revision, Verdict: api.Approve})
		require.Error(t, err)
		st.Refused(t, api.CodeForbidden, agent, api.TaskUpdate, api.TaskUpdateInput{Task: plan.Key, TaskFields: api.TaskFields{Gated: api.Set(false)}})
		st.Refused(t, api.CodeForbidden, agent, api.TaskUpdate, api.TaskUpdateInput{Task: verify.Key, TaskFields: api.TaskFields{DependsOn: api.Clear[[]string]()}})
		st.Refused(t, api.CodeConflict, agent, api.TaskTake, api.TaskTakeInput{Task: form.Key})
	}
	m.Restart()
	m.approve(plan)
	st.Refused(t, api.CodeForbidden, m.agent, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Extra", TaskFields: api.TaskFields{Parent: api.Set(plan.Key)}})
	st.Refused(t, api.CodeForbidden, m.agent, api.TemplateStart, api.TemplateStartInput{Template: "bugfix", Project: "WEB", Title: "Extra", Parent: plan.Key})

	m.work("Form", "")
	m.work("Verify: Login", "", subtask("Fix the form"))
	m.work("Fix the form", "")
	m.work("Verify: Login", "")
	m.approve(m.Task(root.Key).Task)
	require.Equal(t, api.StatusDone, m.Task(root.Key).Status)
}

func TestAdviceThatChangesAnythingWaitsForAPerson(t *testing.T) {
	m := newTeam(t)
	st.Do(t, m.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: st.Approvals(0, 0)})
	m.start("story", nil)
	run := st.Do(t, m.agent, api.TaskTake, api.TaskTakeInput{}).Run
	st.Do(t, m.agent, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "WEB", Path: "early.md", Text: "Too early"})
	m.approve(m.Submit(m.agent, *run))

	m.approve(m.work("Design: Login", "", subtask("Early")))
	require.Equal(t, api.StatusDone, m.work("Early", "").Status)
}

func TestATemplatePastTheOriginsLimitIsReportedInTheFeed(t *testing.T) {
	m := newTeam(t)
	run := m.Take(m.agent, m.Todo("WEB", "Plan", api.TaskFields{}).Key)
	start := api.TemplateStartInput{Write: api.Write{Run: run.ID}, Template: "story", Project: "WEB", Title: "Login"}
	for range 10 {
		st.Do(t, m.agent, api.TemplateStart, start)
	}
	st.Refused(t, api.CodeForbidden, m.agent, api.TemplateStart, start)
	notices := m.Events(api.EventNotice)
	require.Len(t, notices, 1)
	require.Equal(t, "task_limit", notices[0].Data.Code)
}

func TestEpicGatesTheRoadmapAndThenEachStory(t *testing.T) {
	m := newTeam(t)
	root := m.start("epic", nil)
	m.work("Frame: Login", "")
	m.work("Architecture: Login", "")
	roadmap := m.Task(root.Key).Children[2].Key
	st.Refused(t, api.CodeForbidden, m.agent, api.TaskUpdate, api.TaskUpdateInput{Task: roadmap, TaskFields: api.TaskFields{Labels: api.Clear[[]string]()}})
	loose := st.Do(t, m.agent, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Loose"})
	require.True(t, st.Do(t, m.agent, api.TaskUpdate, api.TaskUpdateInput{Task: loose.Key, TaskFields: api.TaskFields{Parent: api.Set(roadmap)}}).Gated)
	st.Do(t, m.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: loose.Key, TaskFields: api.TaskFields{Parent: api.Clear[string]()}})

	story := subtask("Passkeys")
	story.Gated = api.Set(false)
	m.approve(m.work("Roadmap and stories: Login", "", story))
	passkeys := m.work("Passkeys", "", subtask("Form"))
	m.approve(passkeys)
	require.Equal(t, api.StatusDone, m.work("Form", "").Status)
	m.approve(m.Task(passkeys.Key).Task)
	m.approve(m.work("Validate: Login", ""))
	require.Equal(t, api.StatusDone, m.Task(root.Key).Status)
}

func TestBrainstormRunsInParallelAndBugfixInOrder(t *testing.T) {
	m := newTeam(t)
	m.start("brainstorm", nil)
	require.Len(t, st.Do(t, m.agent, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Ready: new(true)}}).Items, 3)
	for _, title := range []string{"The simplest way", "The boldest way", "What could go wrong"} {
		m.work(title+": Login", "")
	}
	m.approve(m.work("Sum up: Login", ""))
	root := m.start("bugfix", nil)
	require.Equal(t, []string{"bug", "workflow"}, root.Labels)
	m.work("Reproduce: Login", "")
	m.approve(m.work("Fix: Login", ""))
	require.Equal(t, api.StatusDone, m.Task(root.Key).Status)
}

func TestConditionsCommandsAndNesting(t *testing.T) {
	m := newTeam(t)
	m.put("release", `
params: {version: }
steps:
  - {id: test, title: Test, advice: true, command: {name: test, args: ["{{version}}"]}}
  - {id: mend, title: Mend, template: bugfix, when: {step: test, outcome: red}}
  - {id: ship, title: Ship, advice: true, when: {step: test, outcome: green}, needs: [mend]}`)
	require.Contains(t, st.Refused(t, api.CodeInvalid, m.agent, api.TemplateStart,
		api.TemplateStartInput{Template: "release", Project: "WEB", Title: "T"}).Detail, `“version” is required`)
	root := st.Do(t, m.Owner, api.TemplateStart,
		api.TemplateStartInput{Template: "release", Project: "WEB", Title: "T", Params: map[string]string{"version": "1; rm -rf /"}})
	m.put("release", "steps: [{id: other, title: Other}]")

	require.Equal(t, []string{"1; rm -rf /"}, m.work("Test", "Green").Command.Args)
	m.work("Ship", "")
	require.Equal(t, api.StatusDone, m.Task(root.Key).Status)
	mend := m.Task(m.Task(root.Key).Children[1].Key)
	require.Len(t, mend.Children, 2)
	for _, skipped := range append(mend.Children, mend.Task) {
		require.Equal(t, "done skipped", string(skipped.Status)+" "+skipped.Outcome)
	}
}

func TestStoringChecksTheWholeLibrary(t *testing.T) {
	m := newTeam(t)
	const plain = "steps:\n  - id: a\n    title: A\n"
	refused := func(code api.Code, name, source string) string {
		return st.Refused(t, code, m.Owner, api.TemplatePut, api.TemplatePutInput{Name: name, Source: source}).Detail
	}
	require.Equal(t, `source: Line 4: No step has the id “b”. Line 5: A step needs a title.`, refused(api.CodeInvalid, "x", plain+"    needs: [b]\n  - id: c"))
	require.Contains(t, refused(api.CodeInvalid, "x", plain+"schedule:\n  cron: '@daily'\n  project: NONE"), `Line 6: There is no project “NONE”`)
	m.put("inner", plain)
	m.put("outer", plain+"    template: inner")
	require.Contains(t, refused(api.CodeInvalid, "inner", plain+"    template: outer"), "Line 4: In outer")
	require.Contains(t, refused(api.CodeConflict, "inner", plain+"params: {needed: }"), "would break the template outer")
	st.Refused(t, api.CodeConflict, m.Owner, api.TemplateDelete, api.TemplateDeleteInput{Name: "inner"})
	st.Refused(t, api.CodeConflict, m.Owner, api.TemplateDelete, api.TemplateDeleteInput{Name: "story"})

	require.False(t, m.put("STORY", plain).Builtin)
	st.Do(t, m.Owner, api.TemplateDelete, api.TemplateDeleteInput{Name: "story"})
	var names []string
	for _, template := range st.Do(t, m.agent, api.TemplateList, api.TemplateListInput{}).Items {
		names = append(names, template.Name)
	}
	require.Equal(t, []string{"brainstorm", "bugfix", "epic", "inner", "outer", "story"}, names)
	require.Len(t, st.Do(t, m.agent, api.TemplateGet, api.TemplateInput{Name: "story"}).Steps, 4)
}
