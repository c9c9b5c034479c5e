package chatsuite

import (
	"strings"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/speech"
	st "uix.su/teamboard/server/servertest"
)

func stopping[P any](w *world[P]) {
	t, stop := w.t, w.Command("stop")
	ended := func(run api.Run) api.Run {
		return *w.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded && e.Data.Run.ID == run.ID }).Data.Run
	}
	w.Write(Owner, stop)
	w.Await("Nothing is running now")

	first, second := w.work(), w.work()
	w.Write(Owner, stop)
	w.Await("Nothing is stopped yet", first.Task, second.Task)
	w.Write(Owner, stop+" WEB-9")
	w.Await("Nothing is running for WEB-9", first.Task)
	w.Write(Owner, stop+" "+strings.ToLower(first.Task)+" wrong approach")
	require.Contains(t, ended(first).Reason, "wrong approach")
	w.Write(Owner, stop+" codre")
	w.flush()
	require.Equal(t, api.StatusInProgress, w.Task(second.Task).Status)
	w.Write(Owner, stop)
	w.WaitStatus(second.Task, api.StatusBacklog)

	third := w.work()
	st.Do(t, w.coder, api.ChatSend, api.ChatSendInput{Task: third.Task, Text: "I will rewrite it all"})
	w.Reply(Owner, w.Await("I will rewrite it all"), stop+" too much")
	require.Contains(t, ended(third).Reason, "too much")

	w.Write(Owner, "@coder plan it")
	w.heard("@coder plan it")
	reply := *st.Do(t, w.coder, api.ChatTake, api.ChatTakeInput{}).Run
	w.Write(Owner, stop+" @coder")
	require.Equal(t, api.EndStopped, ended(reply).EndReason)
	w.Await("Stopped the reply of coder")
	require.Nil(t, st.Do(t, w.coder, api.ChatTake, api.ChatTakeInput{}).Run)
}

func seenCode[P any](w *world[P]) {
	carol := w.Member("carol", api.KindHuman, api.MemberFields{})
	for i, show := range []func(code string){
		func(code string) { w.Write(Owner, code) },
		func(code string) { w.Write(Owner, w.Command("link")+" "+strings.ToLower(code)+" please") },
		func(code string) { w.Write(Owner, w.Command("lnik")+" "+code) },
		func(code string) { w.WriteElsewhere(Owner, w.Command("link")+" CODE "+code) },
	} {
		code := st.Do(w.t, carol, api.MemberLinkCode, api.LinkCodeInput{}).Code
		show(code)
		w.Write(Guest, w.Command("link")+" "+code)
		w.flush()
		require.Empty(w.t, st.Do(w.t, carol, api.MemberMe, api.Empty{}).Identities, i)
		require.Equal(w.t, i+1, strings.Count(w.Posted(), "I have cancelled it"))
	}
}

func elsewhere[P any](w *world[P]) {
	w.WriteElsewhere(Guest, w.Command("status"))
	w.WriteElsewhere(Owner, w.Command("task")+" Sneak")
	w.flush()
	require.Equal(w.t, 1, strings.Count(w.Posted(), "I take commands only in"))
	require.Empty(w.t, w.Events(api.EventTaskCreated))
}

func dictation[P any](w *world[P]) {
	t := w.t
	st.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Responder: api.Set("coder")}})
	arrived, release := w.speech.Hang()
	w.Send(nil, w.Command("task")+" WEB", "note.ogg", speech.Recording("Add an export button"))
	<-arrived
	w.flush()
	w.stop()
	release()
	w.start()
	w.Await("Created", "Add an export button")
	require.Len(t, w.Task("WEB-1").Attachments, 1)

	w.Send(nil, w.Command("task")+" Filters", "note.ogg", speech.Recording("By date and by customer"))
	w.Await("Created", "Filters")
	description, _ := w.Task("WEB-2").Texts()
	require.Equal(t, "By date and by customer", description)

	w.Send(nil, w.Command("task"), "note.ogg", speech.Recording(""))
	w.Await("no words to take a title from")
	require.Len(t, w.Events(api.EventTaskCreated), 2)
	require.Len(t, w.speech.Received(), 3)
	require.Nil(t, st.Do(t, w.coder, api.ChatTake, api.ChatTakeInput{}).Run)

	// A service that never answers does not keep a task from being made.
	w.speech.Hang()
	w.Send(nil, w.Command("task")+" Sorting", "note.ogg", speech.Recording("By name"))
	w.outwait()
	w.Await("Created", "Sorting", "its words were not ready")
}

func guestsTask[P any](w *world[P]) {
	w.respond()
	w.Write(Guest, w.Command("status")) // which uses up the refusals for a while
	w.Write(Guest, w.Command("task")+" The cart is empty")
	said := w.heard(w.Command("task") + " The cart is empty")
	require.NotEmpty(w.t, said.Data.Guest)
	require.Empty(w.t, said.Data.Wakes)
	require.Empty(w.t, w.Events(api.EventTaskCreated))
}
