package task_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestEveryPauseStopsRunsAndHoldsEveryTrigger(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", fields{Assignee: api.Set("coder")}).Key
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
		require.Empty(t, next(t, coder))
		require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
		st.Refused(t, api.CodeConflict, coder, api.TaskTake, api.TaskTakeInput{Task: key})
		pause(api.Set(false))
	}
	require.Zero(t, s.Task(key).Attempts)
}

func TestRacingTakesStayWithinABudgetOfRuns(t *testing.T) {
	s := board(t)
	coder := s.Member("coder", api.KindAgent, api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(3)})})
	for range 12 {
		s.Todo("WEB", "T", fields{})
	}
	var takers sync.WaitGroup
	for range 12 {
		takers.Go(func() {
			_, err := api.TaskTake.Call(t.Context(), coder, api.TaskTakeInput{})
			assert.NoError(t, err)
		})
	}
	takers.Wait()
	s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "budget_member" })
	require.Len(t, st.Do(t, s.Owner, api.RunList, api.RunListInput{State: api.RunLive}).Items, 3)

	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(4)})}})
	require.NotEmpty(t, next(t, coder))
}

func TestAProjectsBudgetOfMoneyStopsLiveRuns(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{DailyBudget: api.Set(api.BudgetPatch{CostUSD: api.Set(1.0)})}})
	key := s.Todo("WEB", "T", fields{}).Key
	run := s.Take(coder, key)
	for _, cost := range []float64{0.6, 0.6} {
		st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: in(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
	}
	require.NotEmpty(t, s.Take(coder, s.Todo("WEB", "Still affordable", fields{}).Key).ID)
	st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: in(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(1.2)}})
	stopped := s.WaitStatus(key, api.StatusTodo)
	require.Zero(t, stopped.Attempts)
	require.Equal(t, []api.WaitCode{api.WaitBudget}, s.Waits(key))
	require.Empty(t, next(t, coder))
}

func TestOutagesAndBrokenLoginsCostNoAttempts(t *testing.T) {
	s := board(t, func(c *server.Config) { c.RetryBackoff = time.Hour })
	first, second := s.Agent("first"), s.Agent("second")
	key := s.Todo("WEB", "T", fields{}).Key
	st.Do(t, first, api.RunEnd, api.RunEndInput{RunWrite: in(s.Take(first, key)), EndReason: api.EndFailed, Cause: api.CauseOutage})
	require.Empty(t, next(t, first))
	st.Do(t, second, api.RunEnd, api.RunEndInput{RunWrite: in(s.Take(second, key)), EndReason: api.EndFailed, Cause: api.CauseLogin})
	require.True(t, st.Do(t, second, api.MemberMe, api.Empty{}).Paused)
	require.Zero(t, s.Task(key).Attempts)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "retry"})
	require.Equal(t, key, next(t, second))
}

func TestTranscriptsHaveNoGapsOrRepeatsAndAreBounded(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	run := s.Take(coder, s.Todo("WEB", "T", fields{}).Key)
	batch := func(index int, texts ...string) api.RunAppendInput {
		input := api.RunAppendInput{RunWrite: in(run), Index: index}
		for _, text := range texts {
			input.Entries = append(input.Entries, api.Entry{Kind: api.EntryText, Text: text})
		}
		return input
	}
	st.Do(t, coder, api.RunAppend, batch(0, "a", "b"))
	require.Equal(t, "c", st.Do(t, coder, api.RunAppend, batch(1, "b", "c")).Activity)
	st.Refused(t, api.CodeConflict, coder, api.RunAppend, batch(4, "e"))
	entries := st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID, From: 1}).Items
	require.Equal(t, []string{"b", "c"}, []string{entries[0].Text, entries[1].Text})

	big := make([]string, 30)
	for i := range big {
		big[i] = strings.Repeat("x", 32_000)
	}
	for i := range 10 {
		st.Do(t, coder, api.RunAppend, batch(3+i*len(big), big...))
	}
	entries = st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID, From: 260}).Items
	require.Less(t, len(entries), 10)
	require.Equal(t, api.EntryNote, entries[len(entries)-1].Kind)
}
