package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

const mark = "zebra7quartz9mark"

func say(t *testing.T, c api.Caller, in api.ChatSendInput) api.Event {
	t.Helper()
	return st.Do(t, c, api.ChatSend, in)
}

func textAt(t *testing.T, s *st.Server, seq int64) string {
	t.Helper()
	return s.Events()[seq-1].Data.Text
}

func TestADeletedMessageIsNowhere(t *testing.T) {
	s := tb.New(t)
	peer, coder, other := s.Peer(), s.Agent("coder"), s.Agent("other")
	task, apart := s.Todo("WEB", "Deploy", api.TaskFields{}), s.Todo("WEB", "Something else", api.TaskFields{})
	run, bystander := s.Take(coder, task.Key), s.Take(other, apart.Key)
	attached := upload(t, s.Owner, "WEB", mark+".env", "KEY="+mark, client.UploadOptions{Attachment: true})
	sending := api.ChatSendInput{Write: keyed("send"), Task: task.Key, Text: "@coder @other the key is " + mark, Attachments: []string{attached.ID}}
	said := say(t, s.Owner, sending)
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Write: keyed("edit"), Seq: said.Seq, Text: sending.Text + "!"})
	st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: api.RunWrite{Run: run.ID, IdempotencyKey: "unread"}})
	appendTo(t, coder, run, api.Entry{Kind: api.EntryText, Text: "I will use " + mark[:6]}, api.Entry{Kind: api.EntryText, Text: mark[6:]},
		api.Entry{Kind: api.EntryTool, ID: "1", Text: "export KEY=" + mark})
	appendTo(t, other, bystander, api.Entry{Kind: api.EntryText, Text: "Minding my own business"})
	reply := say(t, coder, api.ChatSendInput{Write: keyed("reply"), ReplyTo: said.Seq, Text: "Got " + mark + ", thanks"})
	quoting := say(t, s.Owner, api.ChatSendInput{Text: "> the key is " + mark + "\n\nWho wrote this?"})
	asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{
		RunWrite: api.RunWrite{Run: run.ID, IdempotencyKey: "ask"}, Text: "Is " + mark + " the live key?", Options: []string{"Use " + mark, "No"}})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Write: keyed("rank"), Task: task.Key, TaskFields: api.TaskFields{Priority: api.Set(1)}})
	require.Contains(t, replay(t, peer), mark)

	requireErased(t, s, mark, []string{
		"events.data", "idempotency.result", "search_entries.body", "search_entries.keys", "transcripts.entry", "runs.activity",
		"asks.text", "asks.options", "tasks.waiting_for", "files.path", "storage", "backup",
	}, func() {
		told := st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
		require.Equal(t, []any{api.EventMessageDeleted, "owner", said.Seq}, []any{told.Type, told.Actor, told.Data.Erases[0]})
	})
	require.NotContains(t, replay(t, peer), mark, "in another server's memory")
	require.Equal(t, api.EventErased, s.Events()[said.Seq-1].Type)
	require.Equal(t, "Got […], thanks", textAt(t, s, reply.Seq))
	require.Equal(t, "> […]\n\nWho wrote this?", textAt(t, s, quoting.Seq))
	require.Equal(t, "Is […] the live key?", st.Do(t, s.Owner, api.AskGet, api.AskInput{Ask: asked.ID}).Text)
	require.Contains(t, s.Task(task.Key).WaitingFor[0].Text, "Is […] the live key?")
	require.Len(t, st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "thanks"}).Items, 1, "a reply is still found")
	require.Nil(t, st.Do(t, other, api.ChatTake, api.ChatTakeInput{}).Run, "nobody is woken for it any more")
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatSend, sending)
	st.Refused(t, api.CodeConflict, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	st.Refused(t, api.CodeInvalid, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "back again"})
}

func TestDeletingSparesOthersWordsAndFiles(t *testing.T) {
	s := tb.New(t)
	coder, anna := s.Agent("coder"), s.Member("anna", api.KindHuman, api.MemberFields{})
	run := s.Take(coder, s.Todo("WEB", "Elsewhere", api.TaskFields{}).Key)
	shared := upload(t, s.Owner, "WEB", "logo.txt", "the logo", client.UploadOptions{Attachment: true})
	twice := api.ChatSendInput{Project: "WEB", Text: "Please look at the new logo today", Attachments: []string{shared.ID}}
	first, second := say(t, anna, twice), say(t, s.Owner, twice)
	short := say(t, anna, api.ChatSendInput{Project: "WEB", Text: "ok"})
	common := say(t, anna, api.ChatSendInput{Project: "WEB", Text: "npm test"})
	appendTo(t, coder, run, api.Entry{Kind: api.EntryText, Text: "ok, looking"}, api.Entry{Kind: api.EntryTool, ID: "1", Input: "npm test --all"})

	st.Refused(t, api.CodeForbidden, anna, api.ChatDelete, api.ChatDeleteInput{Seq: second.Seq})
	st.Refused(t, api.CodeForbidden, coder, api.ChatDelete, api.ChatDeleteInput{Seq: say(t, coder, api.ChatSendInput{Text: "mine"}).Seq})
	st.Refused(t, api.CodeInvalid, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: 1})
	st.Do(t, anna, api.ChatDelete, api.ChatDeleteInput{Seq: first.Seq})
	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: short.Seq})
	st.Do(t, anna, api.ChatDelete, api.ChatDeleteInput{Seq: common.Seq})
	require.Equal(t, twice.Text, textAt(t, s, second.Seq))
	require.Equal(t, "the logo", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{ID: shared.ID}).Text)
	entries := st.Do(t, s.Owner, api.RunTranscript, api.RunTranscriptInput{Run: run.ID}).Items
	require.Equal(t, []string{"ok, looking", "[…] --all"}, []string{entries[0].Text, entries[1].Input})

	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: second.Seq})
	st.Refused(t, api.CodeNotFound, s.Owner, api.FileRead, api.FileReadInput{ID: shared.ID})
}

func TestWordsThatWereEditedOutGoWithTheirMessage(t *testing.T) {
	s := tb.New(t)
	coder, task := s.Agent("coder"), s.Todo("WEB", "Deploy", api.TaskFields{})
	said := say(t, s.Owner, api.ChatSendInput{Write: keyed("send"), Task: task.Key, Text: "pw hunter2"})
	run := s.Take(coder, task.Key)
	appendTo(t, coder, run, api.Entry{Kind: api.EntryPrompt, Text: "> pw hunter2"})
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "never mind"})
	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	require.Empty(t, placesOf(t, s, "hunter2"))

	told := st.Do(t, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(run)}).Messages
	require.Len(t, told, 1)
	require.Contains(t, told[0].Data.Text, "was deleted")
}

func TestWhatTheTrackerRepeatedOfARunsEndIsErasedToo(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, api.ProjectFields{MaxAttempts: api.Set(1)})
	coder := s.Agent("coder")
	said := say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "Log in with " + mark})
	stopped := s.Take(coder, s.Todo("WEB", "Deploy", api.TaskFields{}).Key)
	st.Do(t, s.Owner, api.RunStop, api.RunStopInput{RunWrite: tb.In(stopped), Reason: "not with " + mark})
	for _, cause := range []api.Cause{"", api.CauseOutage, api.CauseLogin} {
		agent := s.Agent("agent" + string(cause))
		run := s.Take(agent, s.Todo("WEB", "Deploy", api.TaskFields{}).Key)
		st.Do(t, agent, api.RunEnd, api.RunEndInput{
			RunWrite: api.RunWrite{Run: run.ID, IdempotencyKey: "end"}, EndReason: api.EndFailed, Cause: cause, Reason: "Refused " + mark})
	}
	requireErased(t, s, mark, []string{"runs.reason", "runs.wording", "asks.text", "asks.args"}, func() {
		st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	})
}

func TestAPermissionRequestThatLosesWordsIsDenied(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	run := s.Take(coder, s.Todo("WEB", "Tidy", api.TaskFields{}).Key)
	said := say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "remove the old reports"})
	asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: "list, then remove the old reports"})
	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	require.Equal(t, api.Deny, st.Do(t, s.Owner, api.AskGet, api.AskInput{Ask: asked.ID}).Answer)
}

func TestADeletedAnswerIsNowhere(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	say(t, s.Owner, api.ChatSendInput{Text: "@coder log in"})
	run := *st.Do(t, coder, api.ChatTake, api.ChatTakeInput{}).Run
	asked := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Text: "With which key?"})
	answer := st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Write: keyed("answer"), Ask: asked.ID, Answer: mark})
	requireErased(t, s, mark, []string{"asks.answer", "events.data", "idempotency.result"}, func() {
		st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: answer.Seq})
	})
	require.Equal(t, api.AskAnswered, st.Do(t, s.Owner, api.AskGet, api.AskInput{Ask: asked.ID}).State)
}

func TestAPurgedHistoryIsNowhere(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	task := st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Write: keyed("create"), Project: "WEB", Title: "Use " + mark, Status: api.StatusTodo,
		TaskFields: api.TaskFields{Description: api.Set("Deploy the site to the new host.\nThe key is " + mark)}})
	run := s.Take(coder, task.Key)
	appendTo(t, coder, run, api.Entry{Kind: api.EntryPrompt, Text: "The key is " + mark})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: api.EndFailed, Reason: "The host refused " + mark})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task.Key, Title: "Deploy", TaskFields: api.TaskFields{Description: api.Set("Deploy the site to the new host.")}})
	requireErased(t, s, mark, []string{"earlier_texts.description", "events.data", "transcripts.entry", "runs.reason"}, func() {
		st.Do(t, s.Owner, api.TaskPurgeHistory, api.TaskPurgeHistoryInput{Task: task.Key})
	})
	require.Len(t, st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "host"}).Items, 1)
}
