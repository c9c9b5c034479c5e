package overview_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAWaitInAHiddenProjectReachesWhoCanEndIt(t *testing.T) {
	s := newScene(t)
	s.Project("VAULT", api.ProjectFields{})
	person := s.Member("person", api.KindHuman, api.MemberFields{Level: api.LevelManager, Projects: api.Set([]string{"WEB"})})
	inbox := func(as api.Caller, project string) []api.InboxItem {
		return st.Do(t, as, api.InboxList, api.InboxListInput{Project: project}).Items
	}
	hidden := func(status api.Status, fields api.TaskFields) string {
		return st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "VAULT", Title: "Takeover", Status: status, TaskFields: fields}).Key
	}
	parked, assigned := s.parked(api.TaskFields{}), s.todo(api.TaskFields{Assignee: api.Set("person")})
	require.Len(t, inbox(person, ""), 1)

	waiter := hidden(api.StatusTodo, tb.After(parked))
	hidden(api.StatusTodo, tb.Under(hidden(api.StatusBacklog, tb.After(assigned))))
	items, digest := inbox(person, ""), st.Do(t, person, api.BoardDigest, api.BoardDigestInput{})
	require.Len(t, items, 3, "two waits, and the assignment")
	for i, want := range []api.Wait{
		{Code: api.WaitElsewhere, Task: parked, Subject: "backlog", Text: "Work in another project waits for WEB-1, which is in the backlog."},
		{Code: api.WaitElsewhere, Task: assigned, Subject: "person", Text: "Work in another project waits for WEB-2, which is yours to do."},
	} {
		require.Equal(t, want.Text, words.OfWait(*items[i].Wait).String())
		want.Wording = items[i].Wait.Wording
		require.Equal(t, want, *items[i].Wait)
		require.Equal(t, want.Task, items[i].Task.Key)
	}
	require.Contains(t, digest.Text, "another project waits for “Parked”")
	told, err := json.Marshal([]any{items, digest})
	require.NoError(t, err)
	require.NotRegexp(t, "VAULT|Takeover", string(told))

	require.Equal(t, waiter, inbox(s.Owner, "")[0].Task.Key, "who sees both is told which task waits")
	require.Equal(t, api.WaitElsewhere, inbox(s.Owner, "WEB")[0].Wait.Code)

	near := s.todo(tb.After(parked))
	tb.Move(t, s.Server, assigned, api.StatusDone)
	items = inbox(person, "")
	require.Len(t, items, 1)
	require.Equal(t, near, items[0].Task.Key, "a task that can be named comes first")
	tb.Move(t, s.Server, parked, api.StatusTodo)
	require.Empty(t, inbox(person, ""))
}
