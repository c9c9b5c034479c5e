package task_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

type fields = api.TaskFields

func TestDependenciesAndChildrenOrderTheWork(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	plan := st.Do(t, s.Owner, api.TaskPlan, api.TaskPlanInput{Project: "web", Status: api.StatusTodo, Tasks: []api.PlannedTask{
		{Ref: "child", Title: "Child", TaskFields: tb.Under("epic")},
		{Ref: "epic", Title: "Epic", TaskFields: tb.After("first")},
		{Ref: "first", Title: "First"},
	}}).Items
	require.Equal(t, []string{"WEB-1", "WEB-2", "WEB-3"}, []string{plan[0].Key, plan[1].Key, plan[2].Key})
	require.Equal(t, []api.Wait{{Code: api.WaitDependency, Text: "Waits for WEB-3 to be done.", Task: "WEB-3"}}, plan[0].WaitingFor)
	require.Equal(t, []api.WaitCode{api.WaitDependency, api.WaitChildren}, s.Waits("WEB-2"))
	st.Refused(t, api.CodeConflict, coder, api.TaskTake, api.TaskTakeInput{Task: "WEB-1"})

	s.Submit(coder, s.Take(coder, "web-3"))
	require.Empty(t, s.Waits("WEB-1"))
	s.Submit(coder, s.Take(coder, "WEB-1"))
	require.Equal(t, api.StatusDone, s.Task("WEB-2").Status)
}

func TestCyclesAreRefusedAndLeaveNothing(t *testing.T) {
	s := tb.New(t)
	parent := s.Todo("WEB", "Parent", fields{})
	child := s.Todo("WEB", "Child", tb.Under(parent.Key))
	later := s.Todo("WEB", "Later", tb.After(parent.Key))
	for key, change := range map[string][]fields{
		parent.Key: {tb.After(parent.Key), tb.After(child.Key), tb.After(later.Key), tb.Under(child.Key), tb.Under(parent.Key)},
		child.Key:  {tb.After(parent.Key), tb.After(later.Key)},
		later.Key:  {tb.Under(parent.Key), tb.Under(child.Key)},
	} {
		for _, each := range change {
			problem := st.Refused(t, api.CodeConflict, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: each})
			require.Contains(t, problem.Detail, "cycle")
		}
	}
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskPlan, api.TaskPlanInput{Project: "WEB", Tasks: []api.PlannedTask{
		{Ref: "a", Title: "A", TaskFields: tb.After("b")}, {Ref: "b", Title: "B", TaskFields: tb.After("a")},
	}})
	require.Equal(t, "WEB-4", s.Todo("WEB", "Next", fields{}).Key)
}

func TestTasksNestEightDeep(t *testing.T) {
	s := tb.New(t)
	key := s.Todo("WEB", "Root", fields{}).Key
	for range api.MaxTaskDepth - 1 {
		key = s.Todo("WEB", "Deeper", tb.Under(key)).Key
	}
	st.Refused(t, api.CodeInvalid, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Too deep", TaskFields: tb.Under(key)})
	other := s.Todo("WEB", "Other", fields{})
	st.Refused(t, api.CodeInvalid, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: "WEB-1", TaskFields: tb.Under(other.Key)})
}

func TestUpdateClearsMergesAndRefusesStaleEdits(t *testing.T) {
	s := tb.New(t)
	s.Agent("coder")
	made := s.Todo("WEB", "Ёлка  100%", fields{
		Description: api.Set("text"), Assignee: api.Set("CODER"), Priority: api.Set(0), Labels: api.Set([]string{"a", " a", "b"}),
		Policy: api.Set(api.PolicyPatch{CI: api.Set(true), HumanApprovals: api.Set(2)}),
	})
	require.Equal(t, []string{"a", "b"}, made.Labels)
	got := st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: made.Key, Version: made.Version, TaskFields: fields{
		Assignee: api.Clear[string](), Priority: api.Clear[int](), Policy: api.Set(api.PolicyPatch{CI: api.Clear[bool]()}),
	}})
	require.Empty(t, got.Assignee)
	require.Equal(t, api.DefaultPriority, got.Priority)
	require.Equal(t, "text", *got.Description)
	require.Equal(t, &api.PolicyPatch{HumanApprovals: api.Set(2)}, got.Policy)
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: made.Key, Version: made.Version, Title: "Late"})

	s.Todo("WEB", "Other 1000", fields{})
	for _, filter := range []api.TaskFilter{{Q: "елка"}, {Q: "100%"}, {Q: "web-1"}, {Label: "b"}} {
		items := st.Do(t, s.Owner, api.TaskList, api.TaskListInput{TaskFilter: filter}).Items
		require.Len(t, items, 1, "%+v", filter)
		require.Nil(t, items[0].Description)
	}
}

func TestListPagesInOrderAcrossStatuses(t *testing.T) {
	s := tb.New(t)
	for i := range 7 {
		status := []api.Status{api.StatusBacklog, api.StatusTodo}[i%2]
		st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "T", Status: status, TaskFields: fields{Priority: api.Set(2 - i%3)}})
	}
	var keys []string
	for page := (api.Page{Limit: 3}); ; {
		list := st.Do(t, s.Owner, api.TaskList, api.TaskListInput{Page: page})
		for _, item := range list.Items {
			keys = append(keys, item.Key)
		}
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			break
		}
	}
	require.Equal(t, "WEB-3 WEB-6 WEB-2 WEB-5 WEB-1 WEB-4 WEB-7", strings.Join(keys, " "))
	counts := st.Do(t, s.Owner, api.TaskCount, api.TaskCountInput{TaskFilter: api.TaskFilter{Ready: new(true)}}).Counts
	require.Equal(t, 3, counts[api.StatusTodo])
	require.Zero(t, counts[api.StatusBacklog])
}

func TestCancellingEndsRunsAndDescendantsAndAsksAboutDependents(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	parent := s.Todo("WEB", "Parent", fields{})
	child := s.Todo("WEB", "Child", tb.Under(parent.Key))
	later := s.Todo("WEB", "Later", tb.After(parent.Key))
	run := s.Take(coder, child.Key)

	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: parent.Key, Status: api.StatusCancelled})
	require.Equal(t, api.StatusCancelled, s.Task(child.Key).Status)
	st.Refused(t, api.CodeLeaseLost, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run), Result: "late"})
	require.Len(t, s.OpenAsks(), 1)

	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: parent.Key, Status: api.StatusTodo})
	require.Empty(t, s.OpenAsks(), "the Ask goes with its reason")
	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: parent.Key, Status: api.StatusCancelled})
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "continue"})
	require.Equal(t, later.Key, tb.Next(t, coder))
}

func TestAnAgentCannotFinishATaskByCancellingAChild(t *testing.T) {
	s := tb.New(t)
	architect := tb.Manager(s)
	parent := s.Todo("WEB", "Parent", fields{})
	child := st.Do(t, architect, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Decoy", TaskFields: tb.Under(parent.Key)})
	st.Do(t, architect, api.TaskMove, api.TaskMoveInput{Task: child.Key, Status: api.StatusCancelled})
	require.Equal(t, api.StatusTodo, s.Task(parent.Key).Status)
	st.Refused(t, api.CodeForbidden, architect, api.TaskMove, api.TaskMoveInput{Task: parent.Key, Status: api.StatusDone})
}

func TestOnlyAPersonWeakensATask(t *testing.T) {
	s := tb.New(t)
	architect := tb.Manager(s)
	strict := s.Todo("WEB", "Strict", fields{Gated: api.Set(true), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1), Checks: api.Set([]string{"test"})})})
	child := s.Todo("WEB", "Child", tb.Under(strict.Key))
	for _, change := range []api.TaskUpdateInput{
		{Task: strict.Key, TaskFields: fields{Gated: api.Set(false)}},
		{Task: strict.Key, TaskFields: fields{Policy: api.Clear[api.PolicyPatch]()}},
		{Task: child.Key, TaskFields: fields{Policy: api.Set(api.PolicyPatch{Checks: api.Set([]string{})})}},
		{Task: child.Key, TaskFields: fields{Parent: api.Clear[string]()}},
		{Task: child.Key, TaskFields: fields{Command: api.Set(api.Command{Name: "deploy"})}},
	} {
		st.Refused(t, api.CodeForbidden, architect, api.TaskUpdate, change)
	}
	weaker := tb.Under(strict.Key)
	weaker.Policy = api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})
	st.Refused(t, api.CodeForbidden, architect, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Weak", TaskFields: weaker})
}

func TestSplittingFreesTheAgentAndComesBackForVerification(t *testing.T) {
	s := tb.New(t, tb.Reserving)
	lead, coder := s.Agent("lead"), s.Agent("coder")
	parent := s.Todo("WEB", "Parent", fields{Acceptance: api.Set("it works")})
	run := s.Take(lead, parent.Key)
	draft := st.Do(t, lead, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: run.ID}, Project: "WEB", Title: "Piece", Status: api.StatusTodo, TaskFields: tb.Under(parent.Key)})
	require.True(t, draft.Draft)
	require.Equal(t, api.StatusBacklog, draft.Status)
	st.Do(t, lead, api.TaskUpdate, api.TaskUpdateInput{Task: draft.Key, Title: "Better piece"})
	st.Refused(t, api.CodeForbidden, coder, api.TaskUpdate, api.TaskUpdateInput{Task: draft.Key, Title: "Mine"})

	require.Equal(t, api.StatusTodo, s.Submit(lead, run).Status)
	require.Equal(t, []api.WaitCode{api.WaitChildren}, s.Waits(parent.Key))
	s.Submit(coder, s.Take(coder, draft.Key))
	require.Equal(t, []api.WaitCode{api.WaitReserved}, s.Waits(parent.Key))
	require.Empty(t, tb.Next(t, coder))
	require.Equal(t, api.StatusDone, s.Submit(lead, s.Take(lead, parent.Key)).Status)
}

func TestOneOriginMakesAtMostFiftyTasks(t *testing.T) {
	s := tb.New(t)
	lead := s.Agent("lead")
	parent := s.Todo("WEB", "Parent", fields{})
	run := s.Take(lead, parent.Key)
	plan := api.TaskPlanInput{Write: api.Write{Run: run.ID}, Project: "WEB", Parent: parent.Key}
	for i := range 50 {
		plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: fmt.Sprint(i), Title: "Piece"})
	}
	pieces := st.Do(t, lead, api.TaskPlan, plan).Items
	s.Submit(lead, run)
	s.Take(lead, pieces[0].Key)
	for range 2 {
		st.Refused(t, api.CodeForbidden, lead, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "One more", TaskFields: tb.Under(pieces[0].Key)})
	}
	st.Refused(t, api.CodeForbidden, lead, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Aside, with no run named"})
	notices := s.Events(api.EventNotice)
	require.Len(t, notices, 1)
	require.Equal(t, "task_limit", notices[0].Data.Code)
}

func TestARepeatedCreateLeavesNoGapInTheKeys(t *testing.T) {
	s := tb.New(t)
	for range 2 {
		made := st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Write: api.Write{IdempotencyKey: "k"}, Project: "WEB", Title: "Once"})
		require.Equal(t, "WEB-1", made.Key)
	}
	require.Equal(t, "WEB-2", s.Todo("WEB", "Next", fields{}).Key)
}

func TestAnOpenChildOfAClosedTaskSeesItsDependencyFinish(t *testing.T) {
	s := tb.New(t)
	first := s.Todo("WEB", "First", fields{})
	parent := s.Todo("WEB", "Parent", tb.After(first.Key))
	child := s.Todo("WEB", "Child", tb.Under(parent.Key))
	for _, key := range []string{parent.Key, first.Key} {
		st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusDone})
	}
	require.Empty(t, s.Waits(child.Key))
}

func TestAChildHearsOnlyOfItsReadinessAndShowsWhatItInherits(t *testing.T) {
	s := tb.New(t)
	first, second := s.Todo("WEB", "First", fields{}).Key, s.Todo("WEB", "Second", fields{}).Key
	epic := s.Todo("WEB", "Epic", fields{}).Key
	child := s.Todo("WEB", "Child", tb.Under(s.Todo("WEB", "Story", tb.Under(epic)).Key)).Key
	depend := func(keys ...string) func() {
		return func() {
			st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: epic, TaskFields: tb.After(keys...)})
		}
	}
	move := func(key string, to api.Status) func() { return func() { tb.Move(t, s, key, to) } }
	for _, step := range []struct {
		name    string
		change  func()
		events  int
		awaited []string
	}{
		{"it stops being ready", depend(first), 1, []string{first}},
		{"a second wait comes", depend(first, second), 0, []string{first, second}},
		{"one of two ends", move(first, api.StatusDone), 0, []string{second}},
		{"that one is reopened", move(first, api.StatusTodo), 0, []string{first, second}},
		{"one of two is dropped", depend(second), 0, []string{second}},
		{"it becomes ready", move(second, api.StatusDone), 1, nil},
	} {
		head := st.Do(t, s.Owner, api.EventList, api.EventListInput{}).Head
		step.change()
		require.Len(t, st.Do(t, s.Owner, api.EventList, api.EventListInput{After: &head, Task: child}).Items, step.events, step.name)
		shown := s.Task(child)
		var awaited []string
		for _, wait := range shown.WaitingFor {
			awaited = append(awaited, wait.Task)
		}
		require.Equal(t, step.awaited, awaited, step.name)
		require.Equal(t, shown.WaitingFor, s.Task(shown.Parent).Children[0].WaitingFor, step.name)
		listed := st.Do(t, s.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Parent: shown.Parent}}).Items
		require.Equal(t, shown.WaitingFor, listed[0].WaitingFor, step.name)
	}
}
