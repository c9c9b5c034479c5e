package dispatch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestEveryPauseStopsRunsAndHoldsEveryTrigger(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", api.TaskFields{Assignee: api.Set("coder")}).Key
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "@coder hello"})
	for _, pause := range []func(api.Patch[bool]){
		func(p api.Patch[bool]) { st.Do(t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: p}) },
		func(p api.Patch[bool]) {
			st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Paused: p}})
		},
		func(p api.Patch[bool]) {
			st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Paused: p}})
		},
	} {
		s.Take(coder, key)
		require.Len(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Messages, 1)
		pause(api.Set(true))
		require.Empty(t, st.Do(t, s.Owner, api.RunList, api.RunListInput{State: api.RunLive}).Items)
		require.Equal(t, []api.WaitCode{api.WaitPaused}, s.Waits(key))
		require.Empty(t, tb.Next(t, coder))
		require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
		st.Refused(t, api.CodeConflict, coder, api.TaskTake, api.TaskTakeInput{Task: key})
		pause(api.Set(false))
	}
	require.Zero(t, s.Task(key).Attempts)
}

func TestOutagesAndBrokenLoginsCostNoAttempts(t *testing.T) {
	s := tb.New(t, tb.BackingOff)
	first, second := s.Agent("first"), s.Agent("second")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	st.Do(t, first, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(first, key)), EndReason: api.EndFailed, Cause: api.CauseOutage})
	require.Empty(t, tb.Next(t, first))
	st.Do(t, second, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(second, key)), EndReason: api.EndFailed, Cause: api.CauseLogin})
	require.True(t, st.Do(t, second, api.MemberMe, api.Empty{}).Paused)
	require.Zero(t, s.Task(key).Attempts)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "retry"})
	require.Equal(t, key, tb.Next(t, second))
}
