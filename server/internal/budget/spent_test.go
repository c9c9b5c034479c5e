package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func spendOn(t *testing.T, s *st.Server, agent st.Member, key string, cost float64) {
	run := s.Take(agent, key)
	st.Do(t, agent, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
	st.Do(t, agent, api.TaskRelease, api.TaskReleaseInput{RunWrite: tb.In(run)})
}

func TestATaskCostsWhatItsDescendantsDid(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	root := s.Todo("WEB", "Root", api.TaskFields{}).Key
	spendOn(t, s, coder, root, 0.1)
	child := s.Todo("WEB", "Child", tb.Under(root)).Key
	leaf := s.Todo("WEB", "Leaf", tb.Under(child)).Key
	spendOn(t, s, coder, leaf, 0.1)
	spendOn(t, s, coder, leaf, 0.1)
	spendOn(t, s, coder, s.Todo("WEB", "Apart", api.TaskFields{}).Key, 5)

	for key, want := range map[string][2]float64{root: {0.1, 0.3}, child: {0, 0.2}, leaf: {0.2, 0.2}} {
		require.Equal(t, want, [2]float64{s.Task(key).OwnCostUSD, s.Task(key).CostUSD}, key)
	}
}

func TestAMemberShowsWhatItSpentToday(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, testclock.AtNoon, clock.Use)
	clock.Set(time.Now().Truncate(24 * time.Hour).Add(36 * time.Hour))
	s.Project("HR", api.ProjectFields{})
	coder := s.Agent("coder")
	colleague := s.Member("colleague", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	spendOn(t, s, coder, s.Todo("WEB", "Open", api.TaskFields{}).Key, 0.1)
	spendOn(t, s, coder, s.Todo("HR", "Secret", api.TaskFields{}).Key, 0.2)
	spent := func(c api.Caller) *api.Spending {
		one := st.Do(t, c, api.MemberGet, api.MemberInput{Member: "coder"}).SpentToday
		require.Equal(t, one, st.Do(t, c, api.MemberList, api.MemberListInput{}).Items[0].SpentToday)
		return one
	}

	require.Equal(t, &api.Spending{Runs: 2, CostUSD: 0.3}, spent(s.Owner))
	require.Equal(t, &api.Spending{Runs: 1, CostUSD: 0.1}, spent(colleague))
	clock.Advance(24 * time.Hour)
	require.Nil(t, spent(s.Owner))
}
