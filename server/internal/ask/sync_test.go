package ask_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func needs(capabilities ...string) api.TaskFields {
	return api.TaskFields{Capabilities: api.Set(capabilities)}
}

func inReview(policy api.PolicyPatch) func(*testing.T, *st.Server) []string {
	return func(_ *testing.T, s *st.Server) (keys []string) {
		coder := s.Agent("coder")
		for range 3 {
			keys = append(keys, s.Submit(coder, s.Take(coder, s.Todo("WEB", "T", api.TaskFields{Policy: api.Set(policy)}).Key)).Key)
		}
		return keys
	}
}

// causes each leave three tasks stuck for one reason. mend takes the reason away.
var causes = map[string]struct {
	code  string
	arise func(*testing.T, *st.Server) (stuck []string)
	mend  func(*testing.T, *st.Server)
}{
	"a capability over different routes": {ask.NoCapability, func(t *testing.T, s *st.Server) (keys []string) {
		coder, assigned := s.Agent("coder", "go", "rust"), needs("rust")
		assigned.Assignee = api.Set("coder")
		for _, fields := range []api.TaskFields{needs("rust"), needs("go", "rust"), assigned} {
			keys = append(keys, s.Todo("WEB", "T", fields).Key)
		}
		offer(t, coder, "go")
		return keys
	}, func(t *testing.T, s *st.Server) { offer(t, s.Owner, "go", "rust") }},
	"a cancelled epic": {ask.DependencyCancelled, func(t *testing.T, s *st.Server) (keys []string) {
		epic := s.Todo("WEB", "Epic", api.TaskFields{}).Key
		first, second := s.Todo("WEB", "First", tb.Under(epic)).Key, s.Todo("WEB", "Second", tb.Under(epic)).Key
		for _, fields := range []api.TaskFields{tb.After(epic), tb.After(first), tb.After(first, second)} {
			keys = append(keys, s.Todo("WEB", "Outside", fields).Key)
		}
		tb.Move(t, s, epic, api.StatusCancelled)
		return keys
	}, func(t *testing.T, s *st.Server) {
		for _, key := range []string{"WEB-1", "WEB-2", "WEB-3"} {
			tb.Move(t, s, key, api.StatusTodo)
		}
	}},
	"no runner for a check": {ask.NoCheck, inReview(api.PolicyPatch{Checks: api.Set([]string{"test"})}),
		func(_ *testing.T, s *st.Server) { tb.Runner(s, "ci", "test") }},
	"no reviewer": {ask.NoReviewer, inReview(api.PolicyPatch{AgentApprovals: api.Set(1)}),
		func(_ *testing.T, s *st.Server) { s.Agent("reviewer") }},
}

func offer(t *testing.T, c api.Caller, capabilities ...string) {
	st.Do(t, c, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Capabilities: api.Set(capabilities)}})
}

func onlyAsk(t *testing.T, s *st.Server) api.Ask {
	t.Helper()
	open := s.OpenAsks()
	require.Len(t, open, 1)
	return open[0]
}

func listed(t *testing.T, c api.Caller, filter api.TaskFilter) (keys []string) {
	for _, task := range st.Do(t, c, api.TaskList, api.TaskListInput{TaskFilter: filter}).Items {
		keys = append(keys, task.Key)
	}
	return keys
}

func TestOneCauseOpensOneAskThatListsItsTasks(t *testing.T) {
	for name, cause := range causes {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			stuck := cause.arise(t, s)
			a, other := onlyAsk(t, s), s.Todo("WEB", "Not concerned", api.TaskFields{}).Key
			require.Equal(t, []any{cause.code, stuck, len(stuck)}, []any{a.Code, a.Tasks, a.TaskCount})
			require.Contains(t, a.Text, strings.Join(stuck, ", "))
			require.Equal(t, stuck, listed(t, s.Owner, api.TaskFilter{Ask: a.ID}))
			for _, key := range stuck {
				require.Equal(t, []api.Ask{a}, st.Do(t, s.Owner, api.AskList, api.AskListInput{Task: key}).Items)
			}
			require.Empty(t, st.Do(t, s.Owner, api.AskList, api.AskListInput{Task: other}).Items)
			require.Len(t, s.Events(api.EventAskCreated), 1)

			cause.mend(t, s)
			require.Empty(t, s.OpenAsks())
			require.Equal(t, api.AskExpired, st.Do(t, s.Owner, api.AskGet, api.AskInput{Ask: a.ID}).State)
		})
	}
}

func TestCancelAppliesToAllOfAnAsksTasks(t *testing.T) {
	for name, cause := range causes {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			stuck := cause.arise(t, s)
			other := s.Todo("WEB", "Not concerned", api.TaskFields{}).Key
			st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: onlyAsk(t, s).ID, Answer: ask.Cancel})
			require.Subset(t, listed(t, s.Owner, api.TaskFilter{Status: []api.Status{api.StatusCancelled}}), stuck)
			require.Equal(t, api.StatusTodo, s.Task(other).Status)
			require.Empty(t, s.OpenAsks())
		})
	}
}

func TestTypedWordsLeaveAStuckTasksAskOpen(t *testing.T) {
	for name, cause := range causes {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			cause.arise(t, s)
			before := onlyAsk(t, s)
			answered := st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: before.ID, Answer: "I will see to it"})
			require.Equal(t, api.AskOpen, answered.State)
			require.Equal(t, before, onlyAsk(t, s))
			kept := s.Events(api.EventMessage)[0]
			require.Equal(t, []any{answered.Seq, "owner", "WEB", "I will see to it"}, []any{kept.Seq, kept.Actor, kept.Project, kept.Data.Text})

			cause.mend(t, s)
			require.Empty(t, s.OpenAsks())
		})
	}
}

func TestContinueFreesAllOfAnAsksTasks(t *testing.T) {
	s := tb.New(t)
	stuck := causes["a cancelled epic"].arise(t, s)
	open := s.Todo("WEB", "Still wanted", api.TaskFields{}).Key
	both := s.Todo("WEB", "Waits for both", tb.After("WEB-2", open)).Key
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: onlyAsk(t, s).ID, Answer: ask.Continue})
	require.Equal(t, append(stuck, open), listed(t, s.Owner, api.TaskFilter{Ready: new(true)}))
	require.Equal(t, []string{open}, s.Task(both).DependsOn)
	require.Empty(t, s.OpenAsks())
}

func TestTasksJoinAndLeaveAnAskUntilItsLastIsGone(t *testing.T) {
	s := tb.New(t)
	first, second := s.Todo("WEB", "First", needs("rust")).Key, s.Todo("WEB", "Second", needs("rust")).Key
	id := onlyAsk(t, s).ID
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: second, Title: "No news for the Ask"})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: first, TaskFields: api.TaskFields{Capabilities: api.Clear[[]string]()}})
	require.Empty(t, s.Waits(first))
	tb.Move(t, s, second, api.StatusCancelled)

	var told []string
	for _, e := range s.Events(api.EventAskCreated, api.EventAskUpdated, api.EventAskExpired) {
		require.Equal(t, id, e.Data.Ask.ID)
		told = append(told, fmt.Sprint(e.Type, e.Data.Ask.Tasks))
	}
	require.Equal(t, []string{"ask_created[WEB-1]", "ask_updated[WEB-1 WEB-2]", "ask_updated[WEB-2]", "ask_expired[WEB-2]"}, told)
	tb.Move(t, s, second, api.StatusTodo)
	require.NotEqual(t, id, onlyAsk(t, s).ID, "a cause that comes back is asked about afresh")
}

func TestAnAskTellsNothingOfAHiddenProject(t *testing.T) {
	s := tb.New(t)
	s.Project("SECRET", api.ProjectFields{})
	reader := s.Member("reader", api.KindHuman, api.MemberFields{Level: api.LevelManager, Projects: api.Set([]string{"WEB"})})
	secret := s.Todo("SECRET", "T", needs("rust")).Key
	hidden, seen := onlyAsk(t, s), s.Todo("WEB", "T", needs("rust")).Key

	asks := st.Do(t, reader, api.AskList, api.AskListInput{}).Items
	require.Len(t, asks, 1)
	require.Equal(t, []string{seen}, asks[0].Tasks)
	st.Refused(t, api.CodeNotFound, reader, api.AskGet, api.AskInput{Ask: hidden.ID})
	st.Refused(t, api.CodeNotFound, reader, api.AskAnswer, api.AskAnswerInput{Ask: hidden.ID, Answer: ask.Cancel})
	st.Refused(t, api.CodeNotFound, reader, api.AskList, api.AskListInput{Task: secret})
	byAsk := func(id string) []any {
		list, err := api.TaskList.Call(t.Context(), reader, api.TaskListInput{TaskFilter: api.TaskFilter{Ask: id}})
		return []any{list.Items, api.CodeOf(err)}
	}
	require.Equal(t, byAsk("ask_unknown"), byAsk(hidden.ID))
	everything, err := json.Marshal([]any{asks, st.Do(t, reader, api.EventList, api.EventListInput{Types: []api.EventType{api.EventAskCreated, api.EventAskUpdated}})})
	require.NoError(t, err)
	require.NotContains(t, string(everything), "SECRET")

	st.Do(t, reader, api.AskAnswer, api.AskAnswerInput{Ask: asks[0].ID, Answer: ask.Cancel})
	require.Equal(t, hidden, onlyAsk(t, s))
	require.Equal(t, api.StatusTodo, s.Task(secret).Status)
}

func TestAnAskInAClosedTasksThreadStaysOpen(t *testing.T) {
	s := tb.New(t)
	key, coder := s.Todo("WEB", "T", api.TaskFields{}).Key, s.Agent("coder")
	tb.Move(t, s, key, api.StatusDone)
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: "@coder why so?"})
	reply := st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run
	asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(*reply), Kind: api.AskPermission, Text: "git log"})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, Title: "Renamed"})
	require.Equal(t, api.Allow, st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: asked.ID, Answer: api.Allow}).Answer)
}
