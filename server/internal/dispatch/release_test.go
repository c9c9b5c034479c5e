package dispatch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func blockedOn(run api.Run, keys ...string) api.TaskReleaseInput {
	return api.TaskReleaseInput{RunWrite: tb.In(run), BlockedOn: &keys}
}

func TestABlockedTaskWaitsAtNoCost(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	key, other := s.Todo("WEB", "Button", api.TaskFields{}).Key, s.Todo("WEB", "Encoder", api.TaskFields{}).Key
	later, dropped := s.Todo("WEB", "Manual", tb.After(key)).Key, s.Todo("WEB", "Dropped", api.TaskFields{}).Key
	tb.Move(t, s, dropped, api.StatusCancelled)
	run := s.Take(coder, key)
	for blocker, code := range map[string]api.Code{key: api.CodeConflict, later: api.CodeConflict, dropped: api.CodeInvalid, "WEB-99": api.CodeNotFound} {
		st.Refused(t, code, coder, api.TaskRelease, blockedOn(run, other, blocker))
	}

	released := st.Do(t, coder, api.TaskRelease, blockedOn(run, "web-2", other))
	require.Equal(t, []any{api.StatusTodo, []string{other}, 0}, []any{released.Status, released.DependsOn, released.Attempts})
	require.Equal(t, []api.WaitCode{api.WaitDependency}, s.Waits(key))
	s.Submit(coder, s.Take(coder, other))
	st.Refused(t, api.CodeInvalid, coder, api.TaskRelease, blockedOn(s.Take(coder, key), other))
}

func TestATaskThatIsBlockedOnAPartWaitsForItsFeature(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, st.Approvals(1, 0))
	coder := s.Agent("coder")
	feature := s.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true)}).Key
	part, outside := s.Todo("WEB", "Index", tb.Under(feature)).Key, s.Todo("WEB", "Manual", api.TaskFields{}).Key
	st.Do(t, coder, api.TaskRelease, blockedOn(s.Take(coder, outside), part))

	run := s.Take(coder, part)
	for _, blocker := range []string{feature, outside} {
		st.Refused(t, api.CodeConflict, coder, api.TaskRelease, blockedOn(run, blocker))
	}
	require.Equal(t, api.StatusDone, s.Submit(coder, run).Status)
	require.Equal(t, []api.WaitCode{api.WaitDependency}, s.Waits(outside))
	s.Judge(feature, api.Approve)
	require.NotContains(t, s.Waits(outside), api.WaitDependency)
}

func TestBlockingAndUnblockingEndsAtAPerson(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, api.ProjectFields{MaxAttempts: api.Set(1)})
	manager := tb.Manager(s)
	key, other := s.Todo("WEB", "Button", api.TaskFields{}).Key, s.Todo("WEB", "Encoder", api.TaskFields{}).Key
	for range 11 {
		st.Do(t, manager, api.TaskRelease, blockedOn(s.Take(manager, key), other))
		st.Do(t, manager, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{DependsOn: api.Set([]string{})}})
	}
	require.Equal(t, []api.WaitCode{api.WaitAsk}, s.Waits(key))
}

func TestAModelNeitherBlocksNorParksAStepOfAnApprovedPlan(t *testing.T) {
	s := tb.New(t)
	coder, manager := s.Agent("coder"), tb.Manager(s)
	plan := s.Todo("WEB", "Plan", api.TaskFields{Gated: api.Set(true)}).Key
	step, other := s.Todo("WEB", "Step", tb.Under(plan)).Key, s.Todo("WEB", "Other", api.TaskFields{}).Key
	s.Submit(manager, s.Take(manager, plan))
	s.Judge(plan, api.Approve)
	run := s.Take(coder, step)
	st.Refused(t, api.CodeForbidden, coder, api.TaskRelease, blockedOn(run, other))
	st.Refused(t, api.CodeForbidden, manager, api.RunStop, api.RunStopInput{RunWrite: tb.In(run), Park: true})
	require.Equal(t, "coder", s.Task(step).Holder)
}

func TestAStopParksOnlyWhenAsked(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, st.Approvals(1, 0))
	coder, bridge := s.Agent("coder"), s.Member("telegram", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	key := s.Todo("WEB", "Button", api.TaskFields{}).Key
	stop := func(park bool) api.Status {
		in := api.RunStopInput{RunWrite: tb.In(s.Take(coder, key)), Park: park}
		st.Refused(t, api.CodeForbidden, bridge, api.RunStop, in)
		st.Do(t, s.Owner, api.RunStop, in)
		return s.Task(key).Status
	}
	require.Equal(t, api.StatusTodo, stop(false))
	require.Equal(t, api.StatusBacklog, stop(true))
	require.Empty(t, tb.Next(t, coder))

	tb.Move(t, s, key, api.StatusTodo)
	s.Submit(coder, s.Take(coder, key))
	s.Judge(key, api.Reject)
	require.Equal(t, api.StatusBacklog, stop(true))

	// The rejection still stands: a subtask that needs no approval does not finish the task.
	tb.Move(t, s, key, api.StatusTodo)
	run := s.Take(coder, key)
	child := st.Do(t, coder, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: run.ID}, Project: "WEB", Title: "Part", TaskFields: tb.Under(key)}).Key
	s.Submit(coder, run)
	tb.Move(t, s, child, api.StatusDone)
	require.Equal(t, api.StatusTodo, s.Task(key).Status)
}
