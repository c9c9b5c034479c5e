package ask_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func endRun(t *testing.T, agent api.Caller, run api.Run, how api.EndReason, reason string) {
	st.Do(t, agent, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: how, Reason: reason})
}

func TestADeadRunnersLeasesOpenOneAsk(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, clock.Use)
	tb.Change(t, s, api.ProjectFields{MaxAttempts: api.Set(1)})
	// More than one sweep ends, and held by two of the runner's agents.
	const leases = 210
	_, err := s.Owner.Import(t.Context(), "WEB", strings.NewReader("title,status\n"+strings.Repeat("T,todo\n", leases)), false, "")
	require.NoError(t, err)
	agents := []st.Member{s.Agent("first"), s.Agent("second")}
	for i := range leases {
		require.NotEmpty(t, tb.Next(t, agents[i%2]))
	}
	clock.Advance(time.Hour)
	s.WaitEvent(func(e api.Event) bool { return e.Data.Ask != nil && e.Data.Ask.TaskCount == leases })
	a := onlyAsk(t, s)
	require.Contains(t, a.Text, "runner may be down")
	require.Len(t, s.Events(api.EventAskCreated), 1)

	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: "The host is back"})
	require.Empty(t, s.OpenAsks())
	require.Equal(t, leases, st.Do(t, s.Owner, api.TaskCount, api.TaskCountInput{TaskFilter: api.TaskFilter{Ready: new(true)}}).Counts[api.StatusTodo])
	require.Equal(t, "The host is back", st.Do(t, s.Owner, api.AskList, api.AskListInput{Task: "WEB-210"}).Items[0].Answer)
}

func TestSpentAttemptsShareAnAskByHowTheyEnded(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, api.ProjectFields{MaxAttempts: api.Set(1)})
	coder := s.Agent("coder")
	for _, end := range []struct {
		how    api.EndReason
		reason string
	}{
		{api.EndFailed, "exit 1"}, {api.EndFailed, "exit 2"},
		{api.EndReleased, "WEB-3 needs the network"}, {api.EndReleased, "WEB-4 needs the network"}, {api.EndReleased, "it is unclear"},
	} {
		endRun(t, coder, s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key), end.how, end.reason)
	}
	for range 2 {
		key := s.Todo("WEB", "T", api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1)})}).Key
		s.Submit(coder, s.Take(coder, key))
		s.Judge(key, api.Reject)
	}
	var groups []string
	for _, a := range s.OpenAsks() {
		groups = append(groups, fmt.Sprint(a.Args["end"], a.Tasks))
	}
	require.Equal(t, []string{"completed[WEB-6 WEB-7]", "released[WEB-5]", "released[WEB-3 WEB-4]", "failed[WEB-1 WEB-2]"}, groups)
}

func TestABrokenReviewerOpensOneAsk(t *testing.T) {
	s := tb.New(t)
	reviewer := s.Agent("reviewer")
	keys := inReview(api.PolicyPatch{AgentApprovals: api.Set(1)})(t, s)
	for _, key := range keys {
		for range 3 {
			endRun(t, reviewer, s.Take(reviewer, key, api.RunReview), api.EndFailed, "it crashed")
		}
	}
	a := onlyAsk(t, s)
	require.Equal(t, []any{ask.Fruitless, keys}, []any{a.Code, a.Tasks})
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: ask.Retry})
	for _, key := range keys {
		s.Take(reviewer, key, api.RunReview)
	}
}

func TestAnAgentThatFailsInEveryThreadOpensOneAsk(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	const threads = 3
	for range threads {
		st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: s.Todo("WEB", "T", api.TaskFields{}).Key, Text: "@coder why?"})
		for range 3 {
			endRun(t, coder, *st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run, api.EndFailed, "it crashed")
		}
	}
	tb.Move(t, s, "WEB-1", api.StatusDone) // Its message still waits for the answer.
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: onlyAsk(t, s).ID, Answer: ask.Retry})
	for range threads {
		require.Len(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Messages, 1)
	}
}

func TestAnOptionMayBeTypedAsItsButtonReads(t *testing.T) {
	s := tb.New(t)
	for typed, option := range map[string]string{" Continue. ": ask.Continue, "Продолжить": ask.Continue, "Отменить задачу": ask.Cancel} {
		first := s.Todo("WEB", "First", api.TaskFields{}).Key
		second := s.Todo("WEB", "Second", tb.After(first)).Key
		tb.Move(t, s, first, api.StatusCancelled)
		require.Equal(t, option, st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: onlyAsk(t, s).ID, Answer: typed}).Answer)
		require.Empty(t, s.Waits(second))
		require.Equal(t, option == ask.Cancel, s.Task(second).Status == api.StatusCancelled)
	}
}
