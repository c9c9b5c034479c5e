package chatsuite

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func owedAnswers[P any](w *world[P]) {
	w.Break(Muted)
	for i := range 3 {
		w.Write(Owner, fmt.Sprint(w.Command("task"), " job-", i))
	}
	w.flush()
	w.stop()
	w.start() // it cannot post them either
	w.flush()
	w.stop()
	w.Restart()
	w.Break(Sound)
	w.start()
	w.Reply(Owner, w.Await("Created", "job-2"), "about this one")
	require.Equal(w.t, "WEB-3", w.heard("about this one").Task)
	w.stop()
	w.start()
	w.Write(Owner, w.Command("inbox"))
	w.Await("Nothing needs you")
	var confirmed []string
	for _, match := range regexp.MustCompile(`Created \(.*?(job-\d)`).FindAllStringSubmatch(w.Posted(), -1) {
		confirmed = append(confirmed, match[1])
	}
	require.Equal(w.t, []string{"job-0", "job-1", "job-2"}, confirmed)
}

func boundedAnswers[P any](w *world[P]) {
	const most = 100
	w.Break(Muted)
	for range most + 2 {
		w.Write(Owner, w.Command("inbox"))
	}
	w.flush()
	w.stop()
	saved := func() (replies int) {
		hold := api.BridgeHoldInput{BridgeWrite: api.BridgeWrite{Instance: "test"}, Service: w.service}
		for _, value := range st.Do(w.t, client.New(w.URL(), w.token), api.BridgeHoldLease, hold).State {
			replies += strings.Count(value, "Nothing needs you")
		}
		return replies
	}
	require.Equal(w.t, most, saved())

	w.age()
	w.Break(Sound)
	w.start()
	// The line is full until the first of them has been given up.
	w.flush()
	w.Write(Owner, w.Command("task")+" fresh")
	w.Await("Created", "fresh")
	require.NotContains(w.t, w.Posted(), "Nothing needs you")
	w.stop()
	require.Zero(w.t, saved())
}

func erasedAnswer[P any](w *world[P]) {
	secret := st.Do(w.t, w.coder, api.ChatSend, api.ChatSendInput{Text: "@owner the key is hunter2"})
	w.Await("hunter2")
	w.Break(Muted)
	w.Write(Owner, w.Command("inbox"))
	w.Write(Owner, w.Command("help"))
	w.flush()
	st.Do(w.t, w.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: secret.Seq})
	w.stop()
	w.Break(Sound)
	w.start()
	w.Await("list the commands")
	require.Contains(w.t, w.Posted(), "something was erased")
	require.Eventually(w.t, func() bool { return !strings.Contains(w.Posted(), "hunter2") }, st.Patience, 10*time.Millisecond)
}
