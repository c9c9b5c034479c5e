package erase_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func yearly(project string) string {
	return "steps: [{id: write, title: Write}]\nschedule: {cron: \"0 9 1 1 *\", project: " + project + ", title: Report}"
}

func TestAnArchivedProjectRestsUntilItIsRestored(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, st.Approvals(1, 0))
	coder, anna := s.Agent("coder"), s.Member("anna", api.KindHuman, api.MemberFields{Level: api.LevelManager})
	todo := func(title string) string { return s.Todo("WEB", title, api.TaskFields{}).Key }
	submitted := s.Submit(coder, s.Take(coder, todo("In review")))
	asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(s.Take(coder, todo("Asking"))), Text: "Which?"})
	working, held := s.Take(coder, todo("Working")), s.Take(anna, todo("Held"))
	said := say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "@coder @anna hello"})
	upload(t, s.Owner, "WEB", "a.md", "hello", client.UploadOptions{})
	waiting := st.Do(t, anna, api.InboxList, api.InboxListInput{}).Count

	st.Refused(t, api.CodeForbidden, anna, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	archive(t, s, "WEB", true)
	archive(t, s, "WEB", true)
	for _, run := range []api.Run{working, held} {
		require.Equal(t, api.EndStopped, st.Do(t, s.Owner, api.RunGet, api.RunInput{Run: run.ID}).EndReason)
		require.Zero(t, s.Task(run.Task).Attempts)
	}
	require.Empty(t, tb.Next(t, coder))
	require.Nil(t, st.Do(t, coder, api.TaskTake, api.TaskTakeInput{Project: "WEB"}).Run)
	require.Nil(t, st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run)

	head := len(s.Events(api.EventTaskUpdated, api.EventTaskCreated, api.EventMessage, api.EventFileUpdated))
	for operation, in := range map[string]map[string]any{
		"task.create":    {"project": "web", "title": "x"},
		"task.plan":      {"project": "WEB", "tasks": []any{map[string]any{"ref": "a", "title": "x"}}},
		"task.update":    {"task": working.Task, "title": "x"},
		"task.assign":    {"task": working.Task, "assignee": "anna"},
		"task.move":      {"task": working.Task, "status": "cancelled"},
		"task.take":      {"task": working.Task},
		"task.review":    {"task": submitted.Key, "revision": submitted.Revision, "verdict": "approve"},
		"ask.answer":     {"ask": asked.ID, "answer": "This"},
		"chat.send":      {"reply_to": said.Seq, "text": "x"},
		"chat.edit":      {"seq": said.Seq, "text": "x"},
		"file.write":     {"project": "WEB", "path": "a.md", "text": "x"},
		"file.delete":    {"project": "WEB", "path": "a.md"},
		"project.update": {"project": "WEB", "name": "x"},
		"project.create": {"key": "WEB", "name": "x"},
		"template.start": {"template": "bugfix", "project": "WEB", "title": "x"},
		"template.put":   {"name": "report", "source": yearly("web")},
	} {
		err := s.Owner.Call(t.Context(), operation, in, nil)
		if assert.Equal(t, api.CodeConflict, api.CodeOf(err), "%s: %v", operation, err) {
			assert.Contains(t, err.Error(), "archived", operation)
		}
	}
	_, err := s.Owner.Upload(t.Context(), "WEB", "b.png", strings.NewReader("x"), client.UploadOptions{Attachment: true})
	require.ErrorContains(t, err, "archived")
	_, err = s.Owner.Import(t.Context(), "WEB", strings.NewReader("title\nx\n"), false, "")
	require.ErrorContains(t, err, "archived")
	require.Len(t, s.Events(api.EventTaskUpdated, api.EventTaskCreated, api.EventMessage, api.EventFileUpdated), head)

	for _, list := range []string{"project.list", "task.list", "ask.list", "run.list", "inbox.list"} {
		var page api.List[any]
		require.NoError(t, anna.Call(t.Context(), list, api.Empty{}, &page))
		assert.Empty(t, page.Items, list)
	}
	require.Empty(t, st.Do(t, anna, api.InboxList, api.InboxListInput{Project: "WEB"}).Items)
	require.Empty(t, st.Do(t, anna, api.BoardSearch, api.BoardSearchInput{Q: "hello"}).Items)
	require.True(t, st.Do(t, anna, api.ProjectList, api.ProjectListInput{Archived: true}).Items[0].Archived)
	require.Len(t, st.Do(t, anna, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Project: "WEB"}}).Items, 4)
	require.ElementsMatch(t, []string{"restore", "delete"}, st.Do(t, s.Owner, api.RightsGet, api.Empty{}).Projects["WEB"].May)
	require.Empty(t, st.Do(t, s.Owner, api.RightsCheck, api.RightsCheckInput{Tasks: []string{held.Task}}).Tasks[held.Task].May)

	taken := tb.WaitingTake(t, s, coder, api.TaskTakeInput{})
	archive(t, s, "WEB", false)
	require.Equal(t, working.Task, taken())
	require.GreaterOrEqual(t, st.Do(t, anna, api.InboxList, api.InboxListInput{}).Count, waiting-1) // all but the task that she held
	require.Equal(t, api.StatusDone, s.Judge(submitted.Key, api.Approve).Status)
}

func TestWorkThatWaitsForAnArchivedProjectAsksWhatToDo(t *testing.T) {
	s := tb.New(t)
	s.Project("OLD", api.ProjectFields{})
	waiting := s.Todo("WEB", "Waits", tb.After(s.Todo("OLD", "Awaited", api.TaskFields{}).Key))
	archive(t, s, "OLD", true)
	require.Equal(t, "dependency_archived", s.OpenAsks()[0].Code)
	archive(t, s, "OLD", false)
	require.Empty(t, s.OpenAsks())

	archive(t, s, "OLD", true)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "continue"})
	require.Equal(t, waiting.Key, tb.Next(t, s.Agent("coder")))
}

func TestAnArchivedProjectAsksNothingAndHoldsNobodyUp(t *testing.T) {
	s := tb.New(t)
	s.Project("OLD", api.ProjectFields{})
	parked := st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Parked", Status: api.StatusBacklog})
	s.Todo("OLD", "Waits", tb.After(parked.Key))
	archive(t, s, "OLD", true)
	require.Zero(t, st.Do(t, s.Owner, api.InboxList, api.InboxListInput{}).Count)
	tb.Move(t, s, parked.Key, api.StatusCancelled)
	require.Empty(t, s.Events(api.EventAskCreated))
	archive(t, s, "OLD", false)
	require.Equal(t, "dependency_cancelled", s.OpenAsks()[0].Code)
}

func TestAnArchivedProjectMissesItsScheduledTurns(t *testing.T) {
	clock := new(testclock.Clock)
	s := tb.New(t, func(c *server.Config) { c.Clock = clock.Now })
	due := st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "report", Source: yearly("web")}).Schedule.NextRun
	archive(t, s, "WEB", true)
	clock.Advance(367 * 24 * time.Hour)
	tb.Observe(t, s.Config.DatabaseURL).Until("next_run > $1 from schedules", due)
	require.Empty(t, s.Events(api.EventTaskCreated))
	require.Empty(t, st.Do(t, s.Owner, api.TemplateGet, api.TemplateInput{Name: "report"}).Schedule.Failure)
}

func TestAnArchivedProjectMergesNothingUntilItIsRestored(t *testing.T) {
	s := tb.New(t, func(c *server.Config) { c.ForgePoll = time.Hour })
	bare, work := gittest.Seeded(t)
	tb.Change(t, s, api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: bare.Path}), Policy: st.Approvals(1, 0).Policy})
	coder, base := s.Agent("coder"), work.Branches()["main"]
	run := s.Take(coder, s.Todo("WEB", "Change", api.TaskFields{}).Key)
	head := work.Commit(map[string]string{"a.txt": "a"})
	work.Push(run.Git.Branch)
	st.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run), Result: "done", Branch: run.Git.Branch, Head: head})
	tb.Change(t, s, api.ProjectFields{Paused: api.Set(true)})
	s.Judge(run.Task, api.Approve)
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true), ProjectFields: api.ProjectFields{Paused: api.Set(false)}})
	s.Restart() // which ends any pass, and begins with a poll
	require.Empty(t, st.Do(t, s.Owner, api.MRList, api.MRListInput{}).Items)
	require.Equal(t, base, work.Branches()["main"])
	archive(t, s, "WEB", false)
	s.WaitStatus(run.Task, api.StatusDone)
}
