package chatsuite

import (
	"fmt"
	"regexp"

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
