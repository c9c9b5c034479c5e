package budget_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestRacingTakesStayWithinABudgetOfRuns(t *testing.T) {
	s := tb.New(t, testclock.AtNoon)
	coder := s.Member("coder", api.KindAgent, api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(3)})})
	for range 12 {
		s.Todo("WEB", "T", api.TaskFields{})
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
	require.NotEmpty(t, tb.Next(t, coder))
}

func TestAProjectsBudgetOfMoneyStopsLiveRuns(t *testing.T) {
	s := tb.New(t, testclock.AtNoon)
	coder := s.Agent("coder")
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{DailyBudget: api.Set(api.BudgetPatch{CostUSD: api.Set(1.0)})}})
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	run := s.Take(coder, key)
	for _, cost := range []float64{0.6, 0.6} {
		st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
	}
	require.NotEmpty(t, s.Take(coder, s.Todo("WEB", "Still affordable", api.TaskFields{}).Key).ID)
	st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(1.2)}})
	stopped := s.WaitStatus(key, api.StatusTodo)
	require.Zero(t, stopped.Attempts)
	require.Equal(t, []api.WaitCode{api.WaitBudget}, s.Waits(key))
	require.Empty(t, tb.Next(t, coder))
}

func TestABudgetOfZeroPromisesNothingForTomorrow(t *testing.T) {
	s := tb.New(t, testclock.AtNoon)
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(0)})}})
	notice := s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "budget_zero" })
	require.Equal(t, "WEB has a daily budget of 0. No run starts until it is raised.", notice.Data.Text)
	require.Equal(t, "Project WEB has a daily budget of 0.", s.Task(s.Todo("WEB", "T", api.TaskFields{}).Key).WaitingFor[0].Text)
}
