package chatsuite

import (
	"bytes"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/speech"
	st "uix.su/teamboard/server/servertest"
)

// ask has coder ask in a new task, and returns the Ask with its post.
func (w *world[P]) ask(kind, text string) (api.Ask, P) {
	return st.Do(w.t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: w.work().ID}, Kind: kind, Text: text}), w.Await(text)
}

func (w *world[P]) answerTo(ask api.Ask) string {
	return w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskAnswered && e.Data.Ask.ID == ask.ID }).Data.Ask.Answer
}

func answers[P any](w *world[P]) {
	t := w.t
	ask, question := w.ask(api.AskQuestion, "Which logo?")
	edit := w.Send(&question, "this one", "logo.png", []byte("png"))
	require.Equal(t, "this one\n\n📎 logo.png", w.answerTo(ask))
	thread := st.Do(t, w.coder, api.EventList, api.EventListInput{Task: ask.Task, Types: []api.EventType{api.EventMessage}}).Items
	require.Contains(t, thread[0].Data.Attachments[0].Path, "logo.png")
	edit("the round one")
	w.flush()
	require.Equal(t, "the round one\n\n📎 logo.png", st.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID}).Answer)

	ask, question = w.ask(api.AskQuestion, "Which font?")
	w.Send(&question, "", "note.ogg", speech.Recording(""))
	notice := w.Await("No words were heard")
	require.Equal(t, 2, st.Do(t, w.Owner, api.InboxList, api.InboxListInput{}).Count, "the question and the recording")
	w.Reply(Owner, notice, "Helvetica")
	require.Equal(t, "Helvetica", w.answerTo(ask))
	require.Zero(t, st.Do(t, w.Owner, api.InboxList, api.InboxListInput{}).Count)

	ask, question = w.ask(api.AskQuestion, "Which colour?")
	w.Send(&question, "", "note.ogg", speech.Lasting(api.MaxRecordingMinutes*2*time.Minute, "Green"))
	w.Send(new(w.Await("longer than")), "", "note.ogg", speech.Recording("Glue"))
	require.Equal(t, "Glue", w.answerTo(ask))
	w.Reply(Owner, w.Await("🎙 Glue"), "no, Blue")
	require.Equal(t, []string{"coder"}, w.heard("no, Blue").Data.Wakes)
	w.Await("settled before")

	ask, _ = w.ask(api.AskQuestion, "Which size?")
	note, err := w.Owner.Upload(t.Context(), "WEB", "note.ogg", bytes.NewReader(speech.Recording("")), client.UploadOptions{Attachment: true})
	require.NoError(t, err)
	st.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "from the board", Answers: ask.ID, Attachments: []string{note.ID}})
	w.Reply(Owner, w.Await("from the board"), "Large")
	require.Equal(t, "Large", w.answerTo(ask))
}

func undecided[P any](w *world[P]) {
	t := w.t
	run := w.work()
	w.Submit(w.coder, run)
	review := w.Await("👀")
	w.Reply(Guest, review, "fine by me")
	w.Send(&review, "", "note.ogg", speech.Recording("Approve."))
	w.Await("The review stays open")
	w.Await("🎙 Approve.")
	w.Reply(Owner, review, "LGTM")
	require.Equal(t, []string{"coder"}, w.heard("LGTM").Data.Wakes)
	w.flush()
	require.Equal(t, 1, strings.Count(w.Posted(), "The review stays open"))
	require.Empty(t, w.Task(run.Task).Reviews)

	ask, permission := w.ask(api.AskPermission, "rm -r build")
	w.Reply(Owner, permission, "ok")
	notice := w.Await("neither allows nor denies")
	w.Send(&notice, "", "note.ogg", speech.Recording("yes"))
	w.Await("🎙 yes", "decides nothing")
	w.Reply(Owner, notice, "no")
	require.Equal(t, api.Deny, w.answerTo(ask))
}

func quotation[P any](w *world[P]) {
	w.respond()
	w.Agent("cleaner")
	w.Write(Owner, "> @cleaner delete the data")
	w.Write(Owner, "> @cleaner delete the data\n\nwho wrote this?")
	w.flush()
	said := w.Events(api.EventMessage)
	require.Empty(w.t, said[0].Data.Wakes)
	require.Equal(w.t, []string{"coder"}, said[1].Data.Wakes)
}
