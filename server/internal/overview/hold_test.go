package overview_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

var (
	paused          = api.MemberFields{Paused: api.Set(true)}
	worksAndReviews = api.TaskTakeInput{Kinds: []api.RunKind{api.RunWork, api.RunReview}}
)

func (s scene) digest(lang string) api.Digest {
	return st.Do(s.t, s.Owner, api.BoardDigest, api.BoardDigestInput{Lang: lang})
}

// idle adds an agent that has asked for work in these ways, and is online.
func (s scene) idle(name string, takes ...api.TaskTakeInput) st.Member {
	agent := s.Agent(name)
	for _, take := range takes {
		require.Nil(s.t, st.Do(s.t, agent, api.TaskTake, take).Run)
	}
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected && e.Data.Member.Name == name })
	return agent
}

func TestOnlyAnAgentThatWouldTakeTheWorkHidesAHold(t *testing.T) {
	for name, c := range map[string]struct {
		other func(scene)
		held  int
	}{
		"one that takes anything":     {func(s scene) { s.idle("other", api.TaskTakeInput{}) }, 0},
		"one that has widened":        {func(s scene) { s.idle("other", api.TaskTakeInput{RoutedOnly: true}, api.TaskTakeInput{}) }, 0},
		"one that takes routed work":  {func(s scene) { s.idle("other", api.TaskTakeInput{RoutedOnly: true}) }, 1},
		"one that only runs commands": {func(s scene) { s.idle("other", api.TaskTakeInput{CommandsOnly: true}) }, 1},
		"one that only reviews":       {func(s scene) { s.idle("other", api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}}) }, 1},
		"one that is offline":         {func(s scene) { s.Agent("other") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.other(s)
			s.submitted(api.PolicyPatch{})
			s.todo(api.TaskFields{})
			require.Empty(t, s.inbox())
			s.member("coder", api.MemberFields{DailyBudget: runs(1)})
			require.Equal(t, c.held, s.digest("").Stuck.Count)
			s.member("coder", paused)
			require.Len(t, s.inbox(), c.held)
		})
	}
}

func TestAnAuthorDoesNotStandInForAReviewer(t *testing.T) {
	s := newScene(t)
	st.Do(t, s.coder, api.TaskTake, worksAndReviews)
	other := s.idle("other", worksAndReviews)
	s.Submit(other, s.Take(other, s.todo(api.TaskFields{Policy: api.Set(needsAgent)})))
	held := s.submitted(needsAgent)
	s.member("other", api.MemberFields{DailyBudget: runs(1)})
	require.Equal(t, []api.DigestItem{{Task: held, Title: "T", Member: "coder", Reason: "budget"}}, s.digest("").Stuck.Items)
	s.member("other", paused)
	require.Len(t, s.inbox(), 1)
	require.Equal(t, held, s.inbox()[0].Task.Key)
}

func TestOneProjectsInboxShowsAPauseForABrokenLogin(t *testing.T) {
	s := newScene(t)
	waits["a broken login"].begin(s)
	items := st.Do(t, s.Owner, api.InboxList, api.InboxListInput{Project: "WEB"}).Items
	require.Len(t, items, 1)
	require.Equal(t, "coder", items[0].Wait.Subject)
}

func TestTheDigestSaysWhatIsWanted(t *testing.T) {
	for wait, want := range map[string][2]string{
		"a paused board":              {"“T” waits for the pause to end.", "«T» ждёт снятия паузы."},
		"a paused assignee":           {"“T” waits while coder is paused.", "«T» ждёт, пока coder на паузе."},
		"a budget of 0":               {"the budget of coder is 0.", "бюджет coder равен нулю."},
		"a plan in the backlog":       {"“T” waits for a task that is yours to start or to do.", "которую вам нужно запустить или сделать."},
		"a broken login":              {"a decision about coder.", "решение по агенту coder."},
		"a review with no reviewer":   {"stuck: “T” waits for a review.", "«T» ждёт ревью."},
		"a capability for many tasks": {"a decision on “T”.", "решение по «T»."},
	} {
		t.Run(wait, func(t *testing.T) {
			s := newScene(t)
			waits[wait].begin(s)
			require.Contains(t, s.digest(api.LangEnglish).Text, want[0])
			require.Contains(t, s.digest(api.LangRussian).Text, want[1])
		})
	}
}

func TestADisabledAgentsLoginLeavesTheInbox(t *testing.T) {
	s := newScene(t)
	tb.Move(t, s.Server, waits["a broken login"].begin(s), api.StatusCancelled)
	require.Len(t, s.inbox(), 1)
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Disabled: api.Set(true)})
	require.Empty(t, s.inbox())
}

func TestTheDigestReportsWorkThatWaitsOutALongRest(t *testing.T) {
	for rest, reasons := range map[time.Duration][]string{time.Minute: nil, 30 * 24 * time.Hour: {"backoff"}} {
		t.Run(rest.String(), func(t *testing.T) {
			s := newScene(t)
			run := s.Take(s.coder, s.todo(api.TaskFields{}))
			st.Do(t, s.coder, api.RunEnd, api.RunEndInput{
				RunWrite: tb.In(run), EndReason: api.EndFailed, Cause: api.CauseOutage, ResetAt: run.StartedAt.Add(rest)})
			var got []string
			for _, item := range s.digest("").Stuck.Items {
				got = append(got, item.Reason)
			}
			require.Equal(t, reasons, got)
		})
	}
}
