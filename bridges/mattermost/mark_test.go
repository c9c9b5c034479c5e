package mattermost_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/mattermost"
)

// duringAPost begins an outage with the next post, which arrives or not. The outage lasts an hour, and then until Fail(nil).
func (w *world) duringAPost(arrives bool, act func()) {
	var down atomic.Bool
	begun := make(chan struct{})
	w.mm.Fail(func(r *http.Request) *double.Failure {
		if r.URL.Path == "/api/v4/posts" && !down.Swap(true) {
			close(begun)
			return &double.Failure{Status: http.StatusGatewayTimeout, Late: arrives}
		}
		if down.Load() {
			return &double.Failure{Status: http.StatusBadGateway}
		}
		return nil
	})
	act()
	<-begun
	w.mm.Skip(time.Hour)
}

func TestAPostInDoubtIsThereOnceAfterALongOutage(t *testing.T) {
	for _, c := range []struct{ arrives, restart bool }{{true, false}, {true, true}, {false, false}, {false, true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			w := newWorld(t)
			w.flush()
			end := func() {
				if c.restart {
					w.stop()
					defer w.start()
				}
				w.mm.Fail(nil)
			}

			w.duringAPost(c.arrives, func() { w.say(api.ChatSendInput{Text: "in doubt"}) })
			for i := range 6 { // with which a successor would pack it
				w.say(api.ChatSendInput{Text: fmt.Sprint("later ", i)})
			}
			end()
			w.mm.Await("later 5")
			w.flush()

			w.duringAPost(c.arrives, func() { w.write(w.owner, "!status") })
			end()
			w.flush()

			var ask api.Ask
			task := w.Take(w.coder, w.Todo("WEB", "Export", api.TaskFields{}).Key)
			w.mm.Await("Export", "coder")
			w.flush()
			w.duringAPost(c.arrives, func() { ask = w.askIn(task.ID, api.AskCreateInput{Text: "Colour?", Options: []string{"Blue", "Red"}}) })
			end()
			w.say(api.ChatSendInput{Text: "after the question"})
			w.mm.Await("after the question")
			question := w.mm.AwaitPost("the choices", func(p double.Post) bool { return len(p.Metadata.Reactions) == 2 })
			w.mm.React(w.owner, question, "two")
			w.mm.Await("Answered.")
			require.Equal(t, "Red", w.answerTo(ask))

			for _, text := range []string{"in doubt", "later 0", "Nothing has finished", "Colour?"} {
				require.Equal(t, 1, strings.Count(w.posted(), text), "%s in %s", text, w.posted())
			}
		})
	}
}

func TestAPostInDoubtIsFoundAmongMoreThanSinceReturns(t *testing.T) {
	w := newWorld(t)
	w.flush()
	w.stop()
	w.crowd(550)
	w.start()
	w.duringAPost(true, func() { w.say(api.ChatSendInput{Text: "in doubt"}) })
	w.crowd(600)
	w.mm.Fail(nil)
	w.say(api.ChatSendInput{Text: "in doubt"})
	w.say(api.ChatSendInput{Text: "the end"})
	w.mm.Await("the end")
	require.Equal(t, 2, strings.Count(w.posted(), "in doubt"), "the same words said again are another post")
}
