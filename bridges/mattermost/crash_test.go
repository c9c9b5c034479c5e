package mattermost_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/mattermost"
	st "uix.su/teamboard/server/servertest"
)

func TestACommandThatACrashBringsAgainIsAnsweredOnce(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{"!status", "!report", "!inbox", "!stop"} {
		w.write(w.owner, command)
	}
	w.flush()
	w.stop()
	answers := func() (count int) {
		for _, post := range w.mm.Posts() {
			if post.RootID != "" && post.ChannelID == w.channel {
				count++
			}
		}
		return count
	}
	before := answers()

	// As if the bridge had died after each answer, and the board had moved on.
	w.Exec("delete from bridge_messages where id like 'done %'")
	run := w.Take(w.coder, w.Todo("WEB", "Export", api.TaskFields{}).Key)
	st.Do(t, w.Owner, api.TaskMove, api.TaskMoveInput{Task: w.Todo("WEB", "Login", api.TaskFields{}).Key, Status: api.StatusDone})
	w.start()
	w.write(w.owner, "!help")
	w.mm.AwaitPost("the last answer", func(p double.Post) bool {
		return p.ChannelID == w.channel && strings.Contains(p.Text(), "list the commands")
	})
	require.Equal(t, before+1, answers(), w.posted())
	require.Equal(t, api.StatusInProgress, w.Task(run.Task).Status, "an old !stop stops no new run")
}

func TestADigestThatWasBeingExtendedShowsEachLineOnce(t *testing.T) {
	for name, arrives := range map[string]bool{"the edit arrived": true, "the edit was lost": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.flush()
			w.Todo("WEB", "First", api.TaskFields{})
			w.mm.Await("First")
			tried := make(chan struct{})
			notify := sync.OnceFunc(func() { close(tried) })
			w.mm.Fail(func(r *http.Request) *double.Failure {
				if r.Method != http.MethodPut {
					return nil
				}
				notify()
				return &double.Failure{Status: http.StatusGatewayTimeout, Late: arrives}
			})
			w.Todo("WEB", "Second", api.TaskFields{})
			<-tried
			w.stop()
			w.mm.Fail(nil)
			w.start()
			w.Todo("WEB", "Third", api.TaskFields{})
			w.mm.Await("Third")
			for _, title := range []string{"First", "Second", "Third"} {
				require.Equal(t, 1, strings.Count(w.posted(), title), w.posted())
			}
		})
	}
}
