package intake_test

import (
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestTheSameAlertThreeTimesAcrossARestartIsOneTask(t *testing.T) {
	s := tb.New(t)
	from, firing := newSender(t, s, api.IntakeAlertmanager, ""), group(alert("a", "firing"))
	require.Equal(t, "WEB-1 created", from.send(firing))
	require.Equal(t, "WEB-1 unchanged", from.send(strings.Replace(firing, "11:00", "11:04", 1)))
	s.Restart()
	require.Equal(t, "WEB-1 unchanged", from.send(firing))

	task := s.Task("WEB-1")
	require.Len(t, s.Events(api.EventTaskCreated, api.EventTaskUpdated, api.EventMessage, api.EventNotice), 1)
	require.Equal(t, "prod: “Disk full on db1”", task.Title)
	require.Contains(t, *task.Description, "through the intake “prod”")
	require.Contains(t, *task.Description, "\n\n> Only 2% is left.\n")
	require.Equal(t, api.StatusBacklog, task.Status)
	require.Empty(t, task.CreatedBy)
	require.Equal(t, 3, task.Outside.Reports)

	require.Equal(t, "WEB-1 updated, WEB-2 created, ignored", from.send(group(alert("a", "resolved"), alert("b", "firing"), alert("b", "firing"), alert("c", "resolved"))))
	require.Equal(t, "prod: “Disk full on db1” (resolved)", s.Task("WEB-1").Title)
	require.Equal(t, api.StatusBacklog, s.Task("WEB-1").Status, "a sender closes nothing")
	require.Equal(t, "WEB-1 updated", from.send(firing))
	require.Equal(t, task.Title, s.Task("WEB-1").Title)

	tb.Move(t, s, "WEB-1", api.StatusCancelled)
	require.Equal(t, "ignored", from.send(group(alert("a", "resolved"))))
	require.Equal(t, "WEB-3 created", from.send(firing))
	require.Equal(t, "WEB-4 created", newSender(t, s, api.IntakeAlertmanager, "").send(firing), "each intake has its own keys")

	for range 2 {
		from.send(strings.Replace(firing, `"truncatedAlerts": 0`, `"truncatedAlerts": 7`, 1))
	}
	require.Equal(t, []string{"intake_truncated"}, notices(s))
}

func TestEqualReportsAtOneMomentOnTwoServersAreOneTask(t *testing.T) {
	s := tb.New(t)
	here := newSender(t, s, api.IntakeJSON, "")
	there := here
	there.URL = s.Peer().URL() + api.RouteIntake + here.ID
	var posting sync.WaitGroup
	for range 8 {
		posting.Go(func() { here.post(plain("k", "")) })
		posting.Go(func() { there.post(plain("k", "")) })
	}
	posting.Wait()
	require.Len(t, s.Events(api.EventTaskCreated), 1)
	require.Equal(t, 16, s.Task("WEB-1").Outside.Reports)
	require.Equal(t, "WEB-2 created", here.send(plain("", "")))
	require.Equal(t, "WEB-3 created", here.send(plain("", "")), "without a key nothing is a repeat")
}

func TestARepeatLeavesAloneWhatSomebodyHasBuiltOn(t *testing.T) {
	s := tb.New(t)
	coder, parked, ready := s.Agent("coder"), newSender(t, s, api.IntakeJSON, ""), newSender(t, s, api.IntakeJSON, api.StatusTodo)
	tb.Change(t, s, st.Approvals(1, 0))
	tb.Change(t, s, api.ProjectFields{Responder: api.Set("coder")})
	update := func(fields api.TaskFields) func(string) {
		return func(key string) {
			st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: fields})
		}
	}
	var run api.Run
	for _, c := range []struct {
		name     string
		from     sender
		act      func(key string)
		replaced bool
	}{
		{"ranked", parked, update(api.TaskFields{Priority: api.Set(0), Acceptance: api.Set("It is quiet")}), true},
		{"ready by the owner's choice", ready, func(string) {}, true},
		{"reworded", parked, update(api.TaskFields{Description: api.Set("Mine")}), false},
		{"started", parked, func(key string) { tb.Move(t, s, key, api.StatusTodo) }, false},
		{"waived", ready, update(api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})}), false},
		{"split", parked, func(key string) { s.Todo("WEB", "Part", tb.Under(key)) }, false},
		{"in review", ready, func(key string) { s.Submit(coder, s.Take(coder, key)) }, false},
		{"held", ready, func(key string) { run = s.Take(coder, key) }, false},
	} {
		key, _, _ := strings.Cut(c.from.send(plain(c.name, "@coder first")), " ")
		c.act(key)
		before := s.Task(key)
		require.Equal(t, key+" updated", c.from.send(plain(c.name, "@coder @owner second")), c.name)
		after := s.Task(key)
		thread := st.Do(t, s.Owner, api.EventList, api.EventListInput{Task: key, Types: []api.EventType{api.EventMessage}}).Items
		if c.replaced {
			require.Contains(t, *after.Description, "> @coder @owner second", c.name)
			require.Empty(t, thread, c.name)
			continue
		}
		require.Equal(t, before.Task, after.Task, c.name)
		require.Len(t, thread, 1, c.name)
		require.Equal(t, api.EventData{Guest: "prod", Text: "Disk full\n\n@coder @owner second"}, thread[0].Data, c.name)
		require.Empty(t, thread[0].Actor, c.name)
	}
	require.Empty(t, st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(run)}).Messages)
	require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)
	for _, item := range st.Do(t, s.Owner, api.InboxList, api.InboxListInput{}).Items {
		require.NotEqual(t, api.InboxMention, item.Kind)
	}
}

func TestAReportThatKeepsChangingEndsAtItsLatestText(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, clock.Use)
	from := newSender(t, s, api.IntakeJSON, "")
	for i := range 20 {
		from.send(plain("k", "Reading "+strconv.Itoa(i)))
	}
	require.Equal(t, "WEB-1 deferred", from.send(plain("k", "The last reading")))
	require.Len(t, s.Events(api.EventTaskUpdated), 5)
	clock.Advance(31 * time.Minute)
	s.Restart()
	s.WaitTask("WEB-1", func(task api.TaskDetail) bool { return strings.HasSuffix(*task.Description, "> The last reading") })
	require.Len(t, s.Events(api.EventTaskUpdated), 6)
}
