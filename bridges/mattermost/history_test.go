package mattermost_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/mattermost"
)

// crowd writes posts that the board need not store.
func (tm *team) crowd(posts int) (written []double.Post) {
	for range posts {
		written = append(written, tm.mm.Write(double.Post{UserID: tm.owner.ID, ChannelID: tm.channel, Type: "system_join_channel"}))
	}
	return written
}

func TestMoreChangesThanSinceReturnsAreRead(t *testing.T) {
	w := newWorld(t)
	// "since" leaves out what lies in the middle, and these are far from the channel's end too.
	old := w.crowd(550)
	typo := w.write(w.owner, "tpyo")
	ask := w.ask(api.AskCreateInput{Text: "Colour?", Options: []string{"Blue", "Red"}})
	question := w.mm.Await("Colour?")
	w.flush()
	w.stop()
	w.crowd(1100)
	w.mm.Skip(time.Hour)
	w.start()
	w.write(w.owner, "read so far")
	w.heard("read so far")
	w.flush()
	w.stop()

	for _, post := range old {
		w.mm.React(w.guest, post, "wave")
	}
	w.mm.Edit(typo, "typo")
	w.mm.React(w.owner, question, "two")
	want := []string{"typo", "read so far"}
	for i := range 8 {
		want = append(want, w.write(w.owner, fmt.Sprint("post ", i)).Message)
		w.crowd(100)
	}
	w.mm.Skip(time.Hour)
	// No poll gets through the whole history.
	var pages atomic.Int64
	w.mm.Fail(func(r *http.Request) *double.Failure {
		if r.URL.Query().Has("page") && pages.Add(1)%3 == 0 {
			return &double.Failure{Status: http.StatusBadGateway}
		}
		return nil
	})
	w.start()
	w.heard(want[len(want)-1])
	require.Equal(t, want, w.stored())
	require.Equal(t, "Red", w.answerTo(ask))
}

func TestPostsOfOneMillisecondAtTheEndOfAPageAreRead(t *testing.T) {
	w := newWorld(t)
	w.stop()
	at := w.crowd(500)[499].CreateAt
	var want []string
	for i := range 6 {
		want = append(want, w.mm.Write(double.Post{UserID: w.owner.ID, ChannelID: w.channel, Message: fmt.Sprint("twin ", i), CreateAt: at}).Message)
	}
	w.crowd(595)
	want = append(want, w.write(w.owner, "last").Message)
	w.start()
	w.heard("last")
	require.ElementsMatch(t, want, w.stored())
}

func TestWhatWasWrittenWhileTheBotWasOutIsRead(t *testing.T) {
	for name, restart := range map[string]bool{"running": false, "restarted meanwhile": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write(w.owner, "before")
			w.heard("before")
			if restart {
				w.stop()
			}
			w.mm.SetMember(w.channel, false)
			w.write(w.owner, "while it was out")
			w.mm.Skip(time.Hour)
			if restart {
				w.start()
			}
			// The bridge reads on elsewhere.
			w.flush()
			w.flush()
			if restart {
				w.stop()
				w.start()
				w.flush()
			}
			require.Equal(t, []string{"before"}, w.stored())

			w.mm.SetMember(w.channel, true)
			w.heard("while it was out")
			require.Equal(t, []string{"before", "while it was out"}, w.stored())
		})
	}
}

func TestAThreadWhoseDeletionIsHiddenAmongManyChangesStartsAgain(t *testing.T) {
	w := newWorld(t)
	task := w.Todo("WEB", "Login", api.TaskFields{}).Key
	w.stop()
	old := w.crowd(550)
	w.start()
	w.say(api.ChatSendInput{Task: task, Text: "started"})
	head, _ := w.mm.Get(w.mm.Await("started").RootID)
	w.stop()
	for _, post := range old {
		w.mm.React(w.guest, post, "wave")
	}
	w.mm.Delete(head, w.owner)
	w.crowd(600)
	w.start()
	w.say(api.ChatSendInput{Task: task, Text: "halfway"})
	w.say(api.ChatSendInput{Task: task, Text: "all done"})
	head, _ = w.mm.Get(w.mm.Await("all done").RootID)
	require.Equal(t, []string{"WEB-1 · Login", head.ID}, []string{head.Text(), w.mm.Await("halfway").RootID})
}
