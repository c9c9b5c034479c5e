package store_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestWaitingWritersLeaveConnectionsToEverybodyElse(t *testing.T) {
	const writers = 30
	for _, c := range []struct{ connections, waiting int }{{4, 1}, {6, 2}, {20, 9}} {
		t.Run(fmt.Sprint(c.connections, " connections"), func(t *testing.T) {
			url := migrated(t)
			s := st.New(t, tb.On(tb.Pooled(t, url, c.connections)))
			s.Project("WEB", api.ProjectFields{})
			coder := s.Agent("coder")
			run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
			ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
			defer cancel()
			get := func(path string) string {
				request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL()+path, nil)
				require.NoError(t, err)
				request.Header.Set("Authorization", "Bearer "+st.OwnerToken)
				response, err := http.DefaultClient.Do(request)
				require.NoError(t, err)
				defer response.Body.Close()
				body, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				require.Equal(t, http.StatusOK, response.StatusCode, path)
				return string(body)
			}

			st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: run.Task, Text: "A word"})
			observer := tb.Observe(t, url)
			release := observer.HoldBoard()
			var pile sync.WaitGroup
			for i := range writers {
				// A task with an assignee is made alone, and a plain one beside others.
				fields := []api.TaskFields{{}, {Assignee: api.Set("coder")}}[i%2]
				pile.Go(func() {
					_, err := api.TaskCreate.Call(ctx, s.Owner, api.TaskCreateInput{Project: "WEB", Title: "Waits", TaskFields: fields})
					assert.NoError(t, err)
				})
			}
			observer.AwaitWriters(min(c.waiting, 4), "%") // more wait only on a host with more processors
			for tick := time.Tick(10 * time.Millisecond); !strings.Contains(get("/metrics"), fmt.Sprintln("teamboard_calls_open", writers)); {
				<-tick
			}

			get("/readyz")
			require.NoError(t, coder.Call(ctx, api.RunHeartbeat.Name, api.RunHeartbeatInput{Runs: []string{run.ID}}, nil))
			require.NoError(t, coder.Call(ctx, api.RunAppend.Name, api.RunAppendInput{
				RunWrite: tb.In(run), Entries: []api.Entry{{Kind: api.EntryText, Text: "working"}}, Usage: &api.Usage{CostUSD: new(0.1)},
			}, nil))
			unread, err := api.ChatUnread.Call(ctx, coder, api.ChatUnreadInput{RunWrite: tb.In(run)}) // every MCP tool ends with this
			require.NoError(t, err)
			require.Len(t, unread.Messages, 1)
			list, err := api.TaskList.Call(ctx, coder, api.TaskListInput{})
			require.NoError(t, err)
			require.Len(t, list.Items, 1)

			release()
			pile.Wait()
			require.Len(t, s.Events(api.EventTaskCreated), 1+writers)
		})
	}
}
