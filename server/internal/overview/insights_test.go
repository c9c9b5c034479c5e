package overview_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestInsightsCountEachTaskOnceOnItsDayInTheBoardsZone(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("east", 10*60*60)
	first := time.Now().In(zone).AddDate(0, 0, 2)
	var clock testclock.Clock
	at := func(day, hour, minute int) {
		clock.Set(time.Date(first.Year(), first.Month(), first.Day()+day, hour, minute, 0, 0, zone))
	}
	at(0, 12, 0)
	s := st.New(t, clock.Use, func(c *server.Config) { c.Timezone = zone })
	s.Project("WEB", st.Approvals(1, 0))
	early, late := s.Agent("early"), s.Agent("late")
	todo := func() string { return s.Todo("WEB", "Work", api.TaskFields{}).Key }
	work := func(agent st.Member, key string, verdict api.Verdict) {
		s.Submit(agent, s.Take(agent, key))
		s.Judge(key, verdict)
	}
	move := func(key string, statuses ...api.Status) {
		for _, status := range statuses {
			st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: status})
		}
	}
	done := func(days int) (byDay []int, all api.Insights) {
		all = st.Do(t, s.Owner, api.BoardInsights, api.BoardInsightsInput{Days: days})
		for _, day := range all.Days {
			byDay = append(byDay, day.Done)
		}
		return byDay, all
	}

	again, undone, dropped, plain := todo(), todo(), todo(), todo()
	for _, key := range []string{again, undone, dropped} {
		work(early, key, api.Approve)
	}
	at(0, 23, 50)
	work(early, plain, api.Approve)
	byDay, _ := done(1)
	require.Equal(t, []int{4}, byDay)

	at(1, 0, 10) // In UTC this is the same day.
	move(todo(), api.StatusDone, api.StatusTodo, api.StatusDone)
	move(again, api.StatusTodo)
	move(undone, api.StatusTodo)
	move(dropped, api.StatusTodo, api.StatusCancelled)
	work(late, again, api.Reject)
	at(3, 12, 0)
	work(late, again, api.Approve)
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: plain, Title: "Renamed after it was done"})

	byDay, all := done(4)
	require.Equal(t, []int{1, 1, 0, 1}, byDay)
	require.Equal(t, first.Format(time.DateOnly), all.Days[0].Day)
	require.Equal(t, []int{3, 6, 1, 1}, []int{all.Total.Done, all.Total.Submitted, all.Total.Rejected, all.Days[1].Rejected})
	require.Equal(t, []int{1, 1}, []int{all.Members[0].Done, all.Members[1].Done}, "the task that was moved by hand is nobody's")
	require.InDelta(t, 72*60*60, all.Days[3].CycleSeconds, 120)
	require.InDelta(t, 36*60*60, all.Total.CycleSeconds, 120, "the median of two tasks, not of five finishes")

	byDay, _ = done(2)
	require.Equal(t, []int{0, 1}, byDay)
	since := clock.Now().Add(-100 * time.Hour)
	require.Equal(t, 3, st.Do(t, s.Owner, api.BoardDigest, api.BoardDigestInput{Since: since}).Finished.Count)
	require.Equal(t, 3, st.Do(t, s.Owner, api.BoardReport, api.BoardReportInput{Since: since}).Finished.Count)
}

func TestASkippedStepIsNotFinishedWork(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", st.Approvals(0, 0))
	agent := s.Agent("coder")
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "maybe", Source: `
steps:
  - {id: judge, title: Judge, advice: true}
  - {id: ship, title: Ship, when: {step: judge, outcome: ship}}
  - {id: tell, title: Tell}`})
	st.Do(t, s.Owner, api.TemplateStart, api.TemplateStartInput{Template: "maybe", Project: "WEB", Title: "Release"})
	s.Submit(agent, s.Take(agent, "WEB-2"))
	require.Equal(t, "skipped", s.Task("WEB-3").Outcome)
	require.Equal(t, 1, st.Do(t, s.Owner, api.BoardInsights, api.BoardInsightsInput{}).Total.Done)
	require.Equal(t, 1, st.Do(t, s.Owner, api.BoardDigest, api.BoardDigestInput{}).Finished.Count)
}
