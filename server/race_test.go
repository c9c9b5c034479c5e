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
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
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
	var clock testclock.Clock
	s := st.New(t, clock.Use)
	s.Project("WEB", api.ProjectFields{})
	task := s.Todo("WEB", "one", api.TaskFields{})
	silent, other := s.Agent("silent"), dialSocket(t, s.Agent("other").Client)
	socket := dialSocket(t, silent.Client)
	lost := st.Do(t, socket, api.TaskTake, api.TaskTakeInput{LeaseSeconds: 30}).Run
	require.NoError(t, socket.Close())
	clock.Advance(time.Minute)

	taken := st.Do(t, other, api.TaskTake, api.TaskTakeInput{WaitSeconds: 50})
	require.NotNil(t, taken.Task)
	assert.Equal(t, task.Key, taken.Task.Key)
	st.Refused(t, api.CodeLeaseLost, silent, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: lost.ID}, Result: "late"})
	st.Refused(t, api.CodeLeaseLost, silent, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: lost.ID}, Text: "late"})
	assert.Equal(t, "other", s.Task(task.Key).Holder)
}

// race lets each of twelve new runners take once, through two servers at one moment, and counts the runs that they got.
func race(t *testing.T, s *st.Server, in api.TaskTakeInput) (runs int) {
	servers, callers := []*st.Server{s, s.Peer()}, make([]api.Caller, 12)
	tb.Change(t, s, api.ProjectFields{Paused: api.Set(true)})
	for i := range callers {
		callers[i] = client.New(servers[i%2].URL(), tb.Runner(s, fmt.Sprint("runner-", i), "test", "lint").Token)
	}
	take := func(c api.Caller) (api.Taken, error) { return api.TaskTake.Call(t.Context(), c, in) }
	// An agent's first take runs alone, so it is spent during the pause.
	_, errs := together(callers, take)
	require.NoError(t, errors.Join(errs...))
	tb.Change(t, s, api.ProjectFields{Paused: api.Set(false)})

	taken, errs := together(callers, take)
	require.NoError(t, errors.Join(errs...))
	// A take passes over a task that another has locked, so what is left is taken one by one.
	for _, caller := range callers {
		taken = append(taken, st.Do(t, caller, api.TaskTake, in))
	}
	runs = len(slices.DeleteFunc(taken, func(got api.Taken) bool { return got.Run == nil }))
	require.Len(t, st.Do(t, s.Owner, api.RunList, api.RunListInput{State: api.RunLive}).Items, runs)
	return runs
}

func TestRacingTakesNeverPassAProjectsBudgetOfRuns(t *testing.T) {
	for _, budget := range []int{0, 1, 5} {
		t.Run(fmt.Sprint(budget, " runs"), func(t *testing.T) {
			s := tb.New(t, testclock.AtNoon)
			tb.Change(t, s, api.ProjectFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(budget)})})
			for range 12 {
				s.Todo("WEB", "T", api.TaskFields{})
			}
			require.Equal(t, budget, race(t, s, api.TaskTakeInput{}))
			require.Len(t, s.Events(api.EventRunStarted), budget)
		})
	}
}

func TestRacingTakesOpenNoMoreRunsThanAreWanted(t *testing.T) {
	const tasks = 2
	for name, c := range map[string]struct {
		policy api.PolicyPatch
		each   int
	}{
		"one review":                  {api.PolicyPatch{AgentApprovals: api.Set(1)}, 1},
		"three reviews":               {api.PolicyPatch{AgentApprovals: api.Set(3)}, 3},
		"one check before any review": {api.PolicyPatch{AgentApprovals: api.Set(3), Checks: api.Set([]string{"test"})}, 1},
		"two checks":                  {api.PolicyPatch{Checks: api.Set([]string{"test", "lint"})}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			coder := s.Agent("coder")
			for range tasks {
				s.Submit(coder, s.Take(coder, s.Todo("WEB", "T", api.TaskFields{Policy: api.Set(c.policy)}).Key))
			}
			require.Equal(t, tasks*c.each, race(t, s, api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview, api.RunCheck}}))
		})
	}
}

func TestOneAgentsRacingTakesGetOneReviewOfARevision(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", st.Approvals(0, 2))
	coder, reviewer := s.Agent("coder"), s.Agent("reviewer")
	callers := slices.Repeat([]api.Caller{reviewer, client.New(s.Peer().URL(), reviewer.Token)}, 4)
	for range 10 {
		key := s.Submit(coder, s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)).Key
		_, errs := together(callers, func(c api.Caller) (api.Taken, error) {
			return api.TaskTake.Call(t.Context(), c, api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}})
		})
		require.NoError(t, errors.Join(errs...))
		require.Len(t, st.Do(t, s.Owner, api.RunList, api.RunListInput{Task: key, Member: "reviewer"}).Items, 1)
	}
}
