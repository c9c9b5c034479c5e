package server_test

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

// together starts every caller at one moment and collects their results.
func together[Out any](callers []api.Caller, fn func(api.Caller) (Out, error)) ([]Out, []error) {
	outs, errs := make([]Out, len(callers)), make([]error, len(callers))
	start := make(chan struct{})
	var group sync.WaitGroup
	for i, caller := range callers {
		group.Go(func() {
			<-start
			outs[i], errs[i] = fn(caller)
		})
	}
	close(start)
	group.Wait()
	return outs, errs
}

func TestFiftyCallersRaceForOneTask(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	servers := []*st.Server{s, s.Peer()}
	s.Project("WEB", api.ProjectFields{})
	callers := make([]api.Caller, 50)
	for i := range callers {
		c := client.New(servers[i%2].URL(), s.Agent(fmt.Sprint("agent-", i)).Token)
		if callers[i] = c; i%4 < 2 {
			callers[i] = dialSocket(t, c)
		}
	}
	for _, named := range []bool{true, false} {
		task, in := s.Todo("WEB", "one", api.TaskFields{}), api.TaskTakeInput{}
		if named {
			in.Task = task.Key
		}
		taken, errs := together(callers, func(c api.Caller) (api.Taken, error) { return api.TaskTake.Call(t.Context(), c, in) })
		var winners []string
		for i, got := range taken {
			switch {
			case got.Run != nil:
				winners = append(winners, got.Run.Member)
			case named:
				assert.Equal(t, api.CodeConflict, api.CodeOf(errs[i]), errs[i])
			default:
				assert.NoError(t, errs[i])
			}
		}
		assert.Equal(t, []string{s.Task(task.Key).Holder}, winners)
		assert.Len(t, st.Do(t, s.Owner, api.RunList, api.RunListInput{Task: task.Key}).Items, 1)
	}
}

func TestWriteRepeatedAfterALostReplyHappensOnce(t *testing.T) {
	t.Parallel()
	// No ping may come between the request and the reply that is to be lost.
	s := st.New(t, func(c *server.Config) { c.Heartbeat = time.Hour })
	s.Project("WEB", api.ProjectFields{})
	agent := s.Agent("coder")
	var line flakyLine
	flaky := line.client(s.URL(), agent.Token)

	in := api.ChatSendInput{Write: api.Write{IdempotencyKey: "once"}, Text: "hello"}
	line.loseReply.Store(true)
	_, err := api.ChatSend.Call(t.Context(), flaky, in)
	require.ErrorIs(t, err, net.ErrClosed)
	repeated := st.Do(t, flaky, api.ChatSend, in)
	assert.Equal(t, []api.Event{repeated}, s.Events(api.EventMessage))
	in.Text = "other"
	st.Refused(t, api.CodeConflict, flaky, api.ChatSend, in)

	// A socket repeats by itself, also a submit whose first try ended the run.
	first, second := s.Todo("WEB", "first", api.TaskFields{}), s.Todo("WEB", "second", api.TaskFields{})
	socket, dials := dialSocket(t, flaky), line.dials.Load()
	line.loseReply.Store(true)
	taken := st.Do(t, socket, api.TaskTake, api.TaskTakeInput{})
	line.loseReply.Store(true)
	submitted := st.Do(t, socket, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, Result: "done"})
	assert.Equal(t, dials+2, line.dials.Load())
	assert.Equal(t, first.Key, submitted.Key)
	assert.Equal(t, s.Task(first.Key).Revision, submitted.Revision)
	assert.Equal(t, api.StatusTodo, s.Task(second.Key).Status)
	assert.Len(t, s.Events(api.EventRunStarted, api.EventRunEnded), 2)
}

func TestConcurrentRepeatsShareOneResult(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	callers := slices.Repeat([]api.Caller{s.Owner, dialSocket(t, s.Peer().Owner)}, 10)
	tasks, errs := together(callers, func(c api.Caller) (api.Task, error) {
		return api.TaskCreate.Call(t.Context(), c, api.TaskCreateInput{Write: api.Write{IdempotencyKey: "k"}, Project: "WEB", Title: "once"})
	})
	require.NoError(t, errors.Join(errs...))
	assert.Equal(t, slices.Repeat(tasks[:1], len(tasks)), tasks)
	assert.Len(t, s.Events(api.EventTaskCreated), 1)
}

func TestSilentHolderLosesItsTask(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	task := s.Todo("WEB", "one", api.TaskFields{})
	silent, other := s.Agent("silent"), dialSocket(t, s.Agent("other").Client)
	socket := dialSocket(t, silent.Client)
	lost := st.Do(t, socket, api.TaskTake, api.TaskTakeInput{LeaseSeconds: 1}).Run
	require.NoError(t, socket.Close())

	taken := st.Do(t, other, api.TaskTake, api.TaskTakeInput{WaitSeconds: 50})
	require.NotNil(t, taken.Task)
	assert.Equal(t, task.Key, taken.Task.Key)
	st.Refused(t, api.CodeLeaseLost, silent, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: lost.ID}, Result: "late"})
	st.Refused(t, api.CodeLeaseLost, silent, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: lost.ID}, Text: "late"})
	assert.Equal(t, "other", s.Task(task.Key).Holder)
}
