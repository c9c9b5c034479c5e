package chatsuite

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func rough[P any](w *world[P]) {
	refused := w.Throttle()
	var in, out []string
	talk := func() {
		for range 3 {
			in, out = append(in, fmt.Sprint("in-", len(in))), append(out, fmt.Sprint("out-", len(out)))
			w.Write(Owner, in[len(in)-1])
			st.Do(w.t, w.coder, api.ChatSend, api.ChatSendInput{Text: out[len(out)-1]})
		}
	}
	for round := range 3 {
		talk()
		w.Write(Owner, fmt.Sprint(w.Command("task"), " job-", round))
		w.Await("Created", fmt.Sprint("job-", round))
		talk() // the bridge stops in the middle of this
		w.stop()
		talk()
		if round == 1 {
			w.Restart()
		}
		w.start()
	}
	talk()
	w.heard(in[len(in)-1])
	w.Await(out[len(out)-1])
	w.stop()

	var stored []string
	for _, event := range w.Events(api.EventMessage) {
		if event.Via == w.service {
			stored = append(stored, event.Data.Text)
		}
	}
	require.Equal(w.t, in, stored)
	require.Equal(w.t, out, regexp.MustCompile(`\b(in|out)-\d+`).FindAllString(w.Posted(), -1))
	require.Len(w.t, w.Events(api.EventTaskCreated), 3)
	require.Len(w.t, regexp.MustCompile(`Created \(`).FindAllString(w.Posted(), -1), 3)
	require.NotZero(w.t, refused())
}

// cutOff stops the bridge while it does not know whether a post has arrived, which leaves what a crash in mid-post leaves.
func cutOff[P any](w *world[P]) {
	var words []string
	interrupt := func(word string, arrives bool, post func()) {
		cut := make(chan struct{})
		w.Cut(word, arrives, func() { close(cut) })
		post()
		<-cut
		words = append(words, word)
	}
	for _, arrives := range []bool{true, false} {
		for _, restarts := range []bool{true, false} {
			resume := func(word string) {
				if restarts {
					w.stop()
					w.Write(Guest, "meanwhile")
				}
				if w.Break(Sound); restarts {
					w.start()
				}
				w.Await(word)
				w.flush()
			}
			said, asked := fmt.Sprint("said", len(words), "x"), fmt.Sprint("ASKED", len(words), "X")
			interrupt(said, arrives, func() { st.Do(w.t, w.coder, api.ChatSend, api.ChatSendInput{Text: said}) })
			resume(said)
			interrupt(asked, arrives, func() { w.Write(Owner, w.Command("status")+" "+asked) })
			resume(asked)
		}
	}

	var ask api.Ask
	interrupt("Which port", true, func() {
		ask = st.Do(w.t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: w.work().ID}, Kind: api.AskQuestion, Text: "Which port?"})
	})
	w.stop()
	w.Reply(Owner, w.Await("Which port"), "8080")
	w.Break(Sound)
	w.start()
	require.Equal(w.t, "8080", w.answerTo(ask))
	w.flush()
	w.stop()
	for _, word := range words {
		require.Equal(w.t, 1, strings.Count(w.Posted(), word), "%s in %s", word, w.Posted())
	}
}
