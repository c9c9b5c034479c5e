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

// outwait restarts the bridge as if all that it has put aside had waited for years.
func (w *world[P]) outwait() {
	w.flush()
	w.stop()
	w.age()
	w.start()
}

// age makes all that a stopped bridge has saved for later years old.
func (w *world[P]) age() {
	w.Exec(`update bridges set state = regexp_replace(state::text, '(since\\":\\")\d{4}', '\12000', 'g')::jsonb`)
}

func lateFile[P any](w *world[P]) {
	t, run := w.t, w.work()
	w.respond()
	w.Break(NoDownloads)
	w.Send(nil, "", "note.ogg", speech.Recording("Drop the old table"))
	w.Write(Owner, "ignore that")
	w.Write(Owner, w.Command("stop")+" "+run.Task)
	w.WaitStatus(run.Task, api.StatusBacklog)
	w.Await("the download from the chat service fails")
	w.stop()
	w.Break(Sound)
	w.start()
	w.Await("🎙 Drop the old table")
	given := st.Do(t, w.coder, api.ChatTake, api.ChatTakeInput{}).Messages
	require.Len(t, given, 2)
	require.Regexp(t, `(?s)messages since then are newer.*Drop the old table`, given[1].Data.Text)

	w.Break(NoDownloads)
	w.Send(nil, "", "plan.pdf", []byte("pdf"))
	w.outwait()
	w.Await("plan.pdf", "kept failing")
	lost := w.WaitEvent(func(e api.Event) bool { return strings.Contains(e.Data.Text, "plan.pdf (not copied") })
	require.Empty(t, lost.Data.Wakes)
}

func lateEdit[P any](w *world[P]) {
	t := w.t
	w.respond()
	w.Break(NoDownloads)
	edit := w.Send(nil, "drop the table", "plan.pdf", []byte("pdf"))
	for _, text := range []string{"drop the index", "keep the table"} {
		w.flush()
		edit(text)
	}
	w.flush()
	w.stop()
	w.Break(Sound)
	w.start()
	require.Len(t, w.heard("keep the table").Data.Attachments, 1)
	edit("keep both")
	w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventMessageEdited })
	w.flush()
	require.Len(t, w.Events(api.EventMessageEdited), 1, "the earlier edits had nothing left to change")
	require.Len(t, w.Events(api.EventMessage), 1)
	w.heard("keep both")

	w.Break(NoDownloads)
	edit = w.Send(nil, "reed this", "lost.pdf", []byte("pdf"))
	w.outwait()
	w.Await("lost.pdf", "kept failing")
	edit("read this")
	require.Eventually(t, func() bool {
		said := w.Events(api.EventMessage)
		return len(said) == 2 && strings.HasPrefix(said[1].Data.Text, "read this")
	}, st.Patience, 10*time.Millisecond)
	require.Contains(t, w.Events(api.EventMessage)[1].Data.Text, "lost.pdf (not copied")
}

func editWhileDown[P any](w *world[P]) {
	w.Break(NoDownloads)
	edit := w.Send(nil, "deploy", "plan.pdf", []byte("pdf"))
	w.flush()
	w.stop()
	edit("do not deploy")
	w.Break(Sound)
	w.start()
	require.Nil(w.t, w.heard("do not deploy").Data.EditedAt)
}

func lateAnswer[P any](w *world[P]) {
	ask, question := w.ask(api.AskQuestion, "Which colour?")
	w.Break(NoDownloads)
	w.Send(&question, "", "note.ogg", speech.Recording("Blue"))
	w.Reply(Owner, question, "no, Red")
	require.Equal(w.t, "no, Red", w.answerTo(ask))
	w.Break(Sound)
	w.Await("You have answered since")
	w.Await("🎙 Blue")
	require.Regexp(w.t, `(?s)messages since then are newer.*Blue`, w.Events(api.EventMessage)[0].Data.Text)
	for _, event := range w.Events(api.EventMessage, api.EventMessageEdited) {
		require.Empty(w.t, event.Data.Wakes)
	}
}

func muted[P any](w *world[P]) {
	run := w.work()
	w.Break(Muted)
	w.Write(Owner, w.Command("help"))
	w.Write(Owner, w.Command("inbox"))
	w.Whisper(Owner, w.Command("stop")+" "+run.Task)
	w.Await("Stopped coder")
	require.NotContains(w.t, w.Posted(), "Nothing needs you")
	w.Break(Sound)
	w.Await("Nothing needs you")
	require.Regexp(w.t, `(?s)list the commands.*Nothing needs you`, w.Posted())
}

func wordless[P any](w *world[P]) {
	_, release := w.speech.Hang()
	note, err := w.Owner.Upload(w.t.Context(), "WEB", "note.ogg", bytes.NewReader(speech.Recording("")), client.UploadOptions{Attachment: true})
	require.NoError(w.t, err)
	st.Do(w.t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Attachments: []string{note.ID}})
	w.Await("owner", "is being transcribed")
	release()
	w.Await("owner", "No words were heard")
	require.NotContains(w.t, w.Posted(), "is being transcribed")
}
