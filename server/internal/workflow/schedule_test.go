package workflow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

const yearly = `
steps: [{id: report, title: "Write {{title}}", assignee: architect}]
schedule: {cron: "0 9 1 1 *", timezone: Asia/Tokyo, project: web, title: "Report {{date}}"}`

// missYears skips three turns.
func (m team) missYears() { m.clock.Advance(3 * 366 * 24 * time.Hour) }

func (m team) schedule() *api.Schedule {
	return st.Do(m.t, m.Owner, api.TemplateGet, api.TemplateInput{Name: "report"}).Schedule
}

func TestAScheduleFiresOnceAndDoesNotPileUp(t *testing.T) {
	m := newTeam(t)
	next := m.put("report", yearly).Schedule.NextRun
	require.Equal(t, "01-01 00:00", next.UTC().Format("01-02 15:04"))

	m.Stop()
	m.missYears()
	m.Restart()
	m.Peer()
	root := m.WaitEvent(func(e api.Event) bool { return e.Type == api.EventTaskCreated })
	require.Regexp(t, `^Report \d{4}-\d\d-\d\d$`, root.Data.Task.Title)
	fired := m.schedule()
	require.Equal(t, []any{root.Task, "", true}, []any{fired.LastTask, fired.Failure, fired.NextRun.After(m.clock.Now())})
	require.NotNil(t, fired.LastRun)

	m.missYears()
	m.WaitEvent(func(e api.Event) bool { return e.Data.Code == "schedule_failed" })
	require.Equal(t, "Its previous run, WEB-1, is still open.", m.schedule().Failure)
	require.Len(t, m.Events(api.EventTaskCreated), 2)

	st.Do(t, m.Owner, api.TaskMove, api.TaskMoveInput{Task: root.Task, Status: api.StatusCancelled})
	m.missYears()
	m.WaitEvent(func(e api.Event) bool { return e.Task == "WEB-3" })
	require.Empty(t, m.schedule().Failure)
	require.Len(t, m.Events(api.EventTaskCreated), 4)
}

func TestAScheduleThatCannotStartSaysWhy(t *testing.T) {
	m := newTeam(t)
	m.put("report", yearly)
	st.Do(t, m.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "architect", MemberFields: api.MemberFields{Projects: api.Set([]string{})}})
	m.missYears()
	m.WaitEvent(func(e api.Event) bool { return e.Data.Code == "schedule_failed" })
	require.Contains(t, m.schedule().Failure, "architect cannot work in project WEB")
	require.Empty(t, m.Events(api.EventTaskCreated))

	hidden := st.Do(t, m.agent, api.TemplateGet, api.TemplateInput{Name: "report"})
	require.Nil(t, hidden.Schedule)
	require.Empty(t, hidden.Source)
}
