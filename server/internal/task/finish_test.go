package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestOnlyWorkFinishesAParent(t *testing.T) {
	s := tb.New(t)
	for name, c := range map[string]struct {
		children []api.Status
		want     api.Status
	}{
		"the only child is cancelled":    {[]api.Status{api.StatusCancelled}, api.StatusTodo},
		"every child is cancelled":       {[]api.Status{api.StatusCancelled, api.StatusCancelled}, api.StatusTodo},
		"the last is cancelled":          {[]api.Status{api.StatusDone, api.StatusCancelled}, api.StatusDone},
		"one is done after a cancelling": {[]api.Status{api.StatusCancelled, api.StatusDone}, api.StatusDone},
	} {
		parent := s.Todo("WEB", name, fields{}).Key
		var keys []string
		for range c.children {
			keys = append(keys, s.Todo("WEB", "Child", tb.Under(parent)).Key)
		}
		for i, status := range c.children {
			tb.Move(t, s, keys[i], status)
		}
		require.Equal(t, c.want, s.Task(parent).Status, name)
		require.Empty(t, s.Waits(parent), name)
	}
}

func TestSkippedStepsAreNoWork(t *testing.T) {
	s := tb.New(t)
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "mend", Source: `
description: Mend what is broken.
steps:
  - {id: probe, title: probe}
  - {id: repair, title: repair, when: {step: probe, outcome: broken}}
`})
	root := st.Do(t, s.Owner, api.TemplateStart, api.TemplateStartInput{Template: "mend", Project: "WEB", Title: "Mend"}).Key
	steps := s.Task(root).Children
	tb.Move(t, s, steps[0].Key, api.StatusCancelled)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "continue"})
	require.Equal(t, "skipped", s.Task(steps[1].Key).Outcome)
	require.Equal(t, api.StatusTodo, s.Task(root).Status)
}

func TestApprovingAPlanWhoseStepsWereCancelledFinishesNothing(t *testing.T) {
	s := tb.New(t)
	planner, gate := s.Agent("planner"), s.Todo("WEB", "Gate", fields{Gated: api.Set(true)}).Key
	step := s.Todo("WEB", "Step", tb.Under(gate)).Key
	s.Submit(planner, s.Take(planner, gate))
	tb.Move(t, s, step, api.StatusCancelled)
	require.Equal(t, api.StatusTodo, s.Judge(gate, api.Approve).Status)
	s.Submit(planner, s.Take(planner, gate))
	require.Equal(t, api.StatusDone, s.Judge(gate, api.Approve).Status, "doing it does")
}

func TestApprovingASplitWhoseSubtasksWereCancelledFinishesNothing(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	parent := s.Todo("WEB", "Parent", fields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1)})}).Key
	run := s.Take(coder, parent)
	rest := st.Do(t, coder, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: run.ID}, Project: "WEB", Title: "The rest", TaskFields: tb.Under(parent)})
	st.Do(t, coder, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "WEB", Path: "half.md", Text: "The first half."})
	require.Equal(t, api.StatusInReview, s.Submit(coder, run).Status)
	tb.Move(t, s, rest.Key, api.StatusCancelled)
	require.Equal(t, api.StatusTodo, s.Judge(parent, api.Approve).Status)
	s.Submit(coder, s.Take(coder, parent))
	require.Equal(t, api.StatusDone, s.Judge(parent, api.Approve).Status, "doing the rest does")
}

func TestEarlierSubtasksDoNotFinishAParentThatCameBack(t *testing.T) {
	s := tb.New(t)
	for name, comeBack := range map[string]func(parent, first string){
		"it is reopened": func(parent, first string) {
			tb.Move(t, s, first, api.StatusDone)
			tb.Move(t, s, parent, api.StatusTodo)
		},
		"it is cancelled and reopened": func(parent, first string) {
			s.Todo("WEB", "Cancelled with it", tb.Under(parent))
			tb.Move(t, s, first, api.StatusDone)
			tb.Move(t, s, parent, api.StatusCancelled)
			tb.Move(t, s, parent, api.StatusTodo)
		},
		"its open subtask is moved away": func(parent, first string) {
			second := s.Todo("WEB", "Second", tb.Under(parent)).Key
			tb.Move(t, s, first, api.StatusDone)
			st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: second, TaskFields: tb.Under("")})
		},
	} {
		parent := s.Todo("WEB", name, fields{}).Key
		comeBack(parent, s.Todo("WEB", "First", tb.Under(parent)).Key)
		tb.Move(t, s, s.Todo("WEB", "New", tb.Under(parent)).Key, api.StatusCancelled)
		require.Equal(t, api.StatusTodo, s.Task(parent).Status, name)
		require.Empty(t, s.Waits(parent), name)

		kept, dropped := s.Todo("WEB", "Kept", tb.Under(parent)).Key, s.Todo("WEB", "Dropped", tb.Under(parent)).Key
		tb.Move(t, s, kept, api.StatusDone)
		tb.Move(t, s, dropped, api.StatusCancelled)
		require.Equal(t, api.StatusDone, s.Task(parent).Status, "new work finishes it after %s", name)
	}
}

func TestApprovingAReopenedPlanWhoseNewStepWasCancelledFinishesNothing(t *testing.T) {
	s := tb.New(t)
	planner, parent := s.Agent("planner"), s.Todo("WEB", "Parent", fields{}).Key
	tb.Move(t, s, s.Todo("WEB", "First", tb.Under(parent)).Key, api.StatusDone)
	tb.Move(t, s, parent, api.StatusTodo)
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: parent, TaskFields: fields{Gated: api.Set(true)}})
	step := s.Todo("WEB", "Step", tb.Under(parent)).Key
	s.Submit(planner, s.Take(planner, parent))
	tb.Move(t, s, step, api.StatusCancelled)
	require.Equal(t, api.StatusTodo, s.Judge(parent, api.Approve).Status)
	s.Submit(planner, s.Take(planner, parent))
	require.Equal(t, api.StatusDone, s.Judge(parent, api.Approve).Status, "doing it does")
}
