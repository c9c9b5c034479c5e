package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

// limits give a budget to the agent "coder" or to its project.
var limits = map[string]func(*testing.T, *st.Server, api.BudgetPatch){
	"member": func(t *testing.T, s *st.Server, budget api.BudgetPatch) {
		st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{DailyBudget: api.Set(budget)}})
	},
	"project": func(t *testing.T, s *st.Server, budget api.BudgetPatch) {
		tb.Change(t, s, api.ProjectFields{DailyBudget: api.Set(budget)})
	},
}

func TestABudgetReopensAtMidnightInTheServersZone(t *testing.T) {
	for _, day := range []struct {
		name, zone, begins string
		hours              time.Duration
	}{
		{"ahead of UTC", "Asia/Tokyo", "2024-06-01T00:00:00+09:00", 24},
		{"summer time begins", "Europe/Berlin", "2024-03-31T00:00:00+01:00", 23},
		{"summer time ends", "Europe/Berlin", "2024-10-27T00:00:00+02:00", 25},
		{"the clocks skip midnight", "America/Santiago", "2024-09-07T00:00:00-04:00", 24},
	} {
		for whose, limit := range limits {
			t.Run(day.name+"/"+whose, func(t *testing.T) {
				zone, err := time.LoadLocation(day.zone)
				require.NoError(t, err)
				begins, err := time.Parse(time.RFC3339, day.begins)
				require.NoError(t, err)
				midnight := begins.Add(day.hours * time.Hour)
				var clock testclock.Clock
				s := tb.New(t, clock.Use, func(c *server.Config) { c.Timezone = zone; clock.Set(begins.Add(time.Minute)) })
				coder := s.Agent("coder")
				limit(t, s, api.BudgetPatch{Runs: api.Set(1)})
				mine := api.TaskFields{Assignee: api.Set("coder")}
				s.Submit(coder, s.Take(coder, s.Todo("WEB", "Today", mine).Key))
				second, third := s.Todo("WEB", "Tomorrow", mine).Key, s.Todo("WEB", "The day after", mine).Key
				s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "budget_"+whose })

				clock.Set(midnight.Add(-5 * time.Minute))
				require.Empty(t, tb.Next(t, coder))
				require.Equal(t, []api.WaitCode{api.WaitBudget}, s.Waits(second))
				waiting := tb.WaitingTake(t, s, coder, api.TaskTakeInput{})
				clock.Set(midnight.Add(time.Second))
				require.Equal(t, second, waiting(), "a take that was waiting already")
				require.Empty(t, tb.Next(t, coder), "the new day has the same budget")

				clock.Advance(24 * time.Hour)
				s.Take(coder, third)
			})
		}
	}
}

func TestTenTimesATenthIsExactlyOne(t *testing.T) {
	for whose, limit := range limits {
		t.Run(whose, func(t *testing.T) {
			s := tb.New(t, testclock.AtNoon)
			coder := s.Agent("coder")
			limit(t, s, api.BudgetPatch{CostUSD: api.Set(1.0)})
			// The tenth take shows that nine runs leave some of the budget.
			for range 10 {
				run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
				s.Submit(coder, run)
				st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(0.1)}})
			}
			s.Todo("WEB", "Eleventh", api.TaskFields{})
			require.Empty(t, tb.Next(t, coder))
			s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "budget_"+whose })
		})
	}
}
