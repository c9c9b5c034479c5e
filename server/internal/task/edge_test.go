package task_test

import (
	"crypto/rand"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func plainBoard(t *testing.T) (s *st.Server, architect st.Member) {
	t.Parallel()
	s = st.New(t)
	s.Project("WEB", api.ProjectFields{})
	return s, s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
}

func moveTo(key string, status api.Status) api.TaskMoveInput {
	return api.TaskMoveInput{Task: key, Status: status}
}

func TestAnAcceptedParentIgnoresWhatIsOpenUnderAClosedChild(t *testing.T) {
	s, architect := plainBoard(t)
	parent := s.Todo("WEB", "Parent", api.TaskFields{Acceptance: api.Set("works")}).Key
	child := s.Todo("WEB", "Child", api.TaskFields{Parent: api.Set(parent)}).Key
	s.Todo("WEB", "Left over", api.TaskFields{Parent: api.Set(child)})
	st.Do(t, s.Owner, api.TaskMove, moveTo(child, api.StatusDone))
	s.Submit(architect, s.Take(architect, parent))
	require.Equal(t, api.StatusDone, s.Judge(parent, api.Approve).Status)
}

func TestOnlyAPersonCountsDoneWorkTowardsAnotherTask(t *testing.T) {
	s, architect := plainBoard(t)
	old, target := s.Todo("WEB", "Old", api.TaskFields{}).Key, s.Todo("WEB", "Needs approval", api.TaskFields{}).Key
	st.Do(t, s.Owner, api.TaskMove, moveTo(old, api.StatusDone))
	adopt := api.TaskUpdateInput{Task: old, TaskFields: api.TaskFields{Parent: api.Set(target)}}
	st.Refused(t, api.CodeForbidden, architect, api.TaskUpdate, adopt)
	require.Equal(t, target, st.Do(t, s.Owner, api.TaskUpdate, adopt).Parent)
}

func TestOnlyAPersonOverridesAStepsCondition(t *testing.T) {
	s, architect := plainBoard(t)
	test := s.Todo("WEB", "Test", api.TaskFields{}).Key
	deploy := s.Todo("WEB", "Deploy", api.TaskFields{DependsOn: api.Set([]string{test})}).Key
	s.Exec("update tasks set condition_task = $1, condition_outcome = 'pass' where key = $2", test, deploy)
	st.Do(t, architect, api.TaskMove, moveTo(deploy, api.StatusCancelled))
	st.Do(t, architect, api.TaskMove, moveTo(deploy, api.StatusTodo))
	st.Do(t, s.Owner, api.TaskMove, moveTo(test, api.StatusDone))
	require.Equal(t, "skipped", s.Task(deploy).Outcome)
	st.Refused(t, api.CodeForbidden, architect, api.TaskMove, moveTo(deploy, api.StatusTodo))
	require.Equal(t, api.StatusTodo, st.Do(t, s.Owner, api.TaskMove, moveTo(deploy, api.StatusTodo)).Status)
}

func TestAnEmptyAssigneeStopsNobody(t *testing.T) {
	s, architect := plainBoard(t)
	key := s.Take(architect, s.Todo("WEB", "T", api.TaskFields{}).Key).Task
	require.Equal(t, architect.Name, st.Do(t, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("")}).Holder)
}

func TestCapabilitiesMatchInAnyLetterCase(t *testing.T) {
	s, _ := plainBoard(t)
	coder := s.Agent("coder", "iOS")
	s.Todo("WEB", "T", api.TaskFields{Capabilities: api.Set([]string{"iOS"})})
	require.NotNil(t, st.Do(t, coder, api.TaskTake, api.TaskTakeInput{}).Run)
}

func TestTheLongestUnofferedCapabilitiesOpenOneAsk(t *testing.T) {
	s, _ := plainBoard(t)
	names := make([]string, 50)
	for i := range names {
		names[i] = rand.Text() + rand.Text() + rand.Text()
	}
	s.Todo("WEB", "T", api.TaskFields{Capabilities: api.Set(names)})
	require.Len(t, s.OpenAsks(), 1)
	s.Agent("coder", names...)
	require.Empty(t, s.OpenAsks())
}

func TestATranscriptKeepsAnEntryWithAnOddTime(t *testing.T) {
	s, architect := plainBoard(t)
	run := s.Take(architect, s.Todo("WEB", "T", api.TaskFields{}).Key)
	entries := json.RawMessage(`[{"kind":"note","at":"2020-01-01T00:00:00+24:00"},{"kind":"note","at":"9999-12-31T23:00:00-05:00"}]`)
	require.NoError(t, architect.Call(t.Context(), api.RunAppend.Name, map[string]any{"run": run.ID, "index": 0, "entries": entries}, nil))
	require.Len(t, st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID}).Items, 2)
}
