package task_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestTakeFollowsPriorityAgeAndRouting(t *testing.T) {
	s := board(t)
	coder, gopher := s.Agent("coder"), s.Agent("gopher", "go")
	s.Todo("WEB", "Old", fields{})
	s.Todo("WEB", "Go", fields{Capabilities: api.Set([]string{"Go"}), Priority: api.Set(0)})
	s.Todo("WEB", "Urgent", fields{Priority: api.Set(1)})
	s.Todo("WEB", "Assigned", fields{Assignee: api.Set("gopher"), Priority: api.Set(4)})
	s.Todo("WEB", "Later", fields{NotBefore: api.Set(time.Now().Add(time.Hour))})
	s.Todo("WEB", "New", fields{})

	require.Equal(t, "WEB-3", next(t, coder))
	for _, want := range []string{"WEB-2", "WEB-4"} {
		require.Equal(t, want, st.Do(t, gopher, api.TaskTake, api.TaskTakeInput{RoutedOnly: true}).Task.Key)
	}
	require.Equal(t, api.Taken{}, st.Do(t, gopher, api.TaskTake, api.TaskTakeInput{RoutedOnly: true}))
	require.Equal(t, []string{"WEB-1", "WEB-6", ""}, []string{next(t, coder), next(t, gopher), next(t, coder)})
}

func TestEveryWaitingAgentGetsOneOfTheNewTasks(t *testing.T) {
	s := board(t)
	const agents = 8
	keys := make([]string, agents)
	var takers sync.WaitGroup
	for i := range agents {
		agent := s.Agent(fmt.Sprint("agent-", i))
		takers.Go(func() {
			taken, err := api.TaskTake.Call(t.Context(), agent, api.TaskTakeInput{WaitSeconds: 50})
			if assert.NoError(t, err) && assert.NotNil(t, taken.Task) {
				keys[i] = taken.Task.Key
			}
		})
	}
	var made []string
	for i := range agents {
		// Half become ready by the clock, with no caller's write.
		made = append(made, s.Todo("WEB", "T", fields{NotBefore: api.Set(time.Now().Add(time.Duration(i%2) * time.Second))}).Key)
	}
	takers.Wait()
	require.ElementsMatch(t, made, keys)
}

func TestAnExpiredRunIsFencedAndItsHolderResumesForFree(t *testing.T) {
	s := board(t, reserving)
	coder, other := s.Agent("coder"), s.Agent("other")
	key := s.Todo("WEB", "T", fields{}).Key
	run := *st.Do(t, coder, api.TaskTake, api.TaskTakeInput{LeaseSeconds: 1}).Run
	require.Equal(t, 1, s.WaitStatus(key, api.StatusTodo).Attempts)

	st.Refused(t, api.CodeLeaseLost, coder, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: run.ID}, Text: "late"})
	st.Refused(t, api.CodeLeaseLost, coder, api.TaskMove, api.TaskMoveInput{Write: api.Write{Run: run.ID}, Task: key, Status: api.StatusCancelled})
	st.Refused(t, api.CodeLeaseLost, coder, api.RunAppend, api.RunAppendInput{RunWrite: in(run), Entries: []api.Entry{}})
	require.Equal(t, []string{run.ID}, st.Do(t, coder, api.RunHeartbeat, api.RunHeartbeatInput{Runs: []string{run.ID}}).Lost)
	require.Empty(t, next(t, other))
	again := st.Do(t, coder, api.TaskTake, api.TaskTakeInput{})
	require.Zero(t, again.Task.Attempts)
	st.Refused(t, api.CodeForbidden, other, api.TaskRelease, api.TaskReleaseInput{RunWrite: in(*again.Run)})
}

func TestAnOutageOfEveryServerExtendsLeases(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	s.Todo("WEB", "T", fields{})
	run := *st.Do(t, coder, api.TaskTake, api.TaskTakeInput{LeaseSeconds: 600}).Run
	s.Stop()
	s.Exec("update runs set lease_expires_at = now() - interval '1 hour'; update pulse set at = now() - interval '2 hours'")
	s.Restart()
	// This task's wait ends in a sweep, which would have expired the run too.
	probe := s.Todo("WEB", "Probe", fields{NotBefore: api.Set(time.Now().Add(time.Second))})
	s.WaitTask(probe.Key, func(task api.TaskDetail) bool { return len(task.WaitingFor) == 0 })
	require.Equal(t, api.RunLive, st.Do(t, s.Owner, api.RunGet, api.RunInput{Run: run.ID}).State)
}

func TestAttemptsStopATaskUntilAPersonAnswers(t *testing.T) {
	s := board(t)
	coder, architect := s.Agent("coder"), manager(s)
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(2)}})
	key := s.Todo("WEB", "T", fields{}).Key
	st.Do(t, s.Owner, api.RunStop, api.RunStopInput{RunWrite: in(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: in(s.Take(coder, key)), EndReason: api.EndReleased, Cause: api.CauseShutdown})
	require.Zero(t, s.Task(key).Attempts)
	st.Do(t, coder, api.TaskRelease, api.TaskReleaseInput{RunWrite: in(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: in(s.Take(coder, key)), EndReason: api.EndFailed})

	require.Empty(t, next(t, coder))
	answer := api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "try the other library"}
	st.Refused(t, api.CodeForbidden, architect, api.AskAnswer, answer)
	st.Do(t, s.Owner, api.AskAnswer, answer)
	require.Zero(t, s.Task(key).Attempts)
	require.Equal(t, key, next(t, coder))
}

func TestOnlyFailuresBackOff(t *testing.T) {
	s := board(t, func(c *server.Config) { c.RetryBackoff = time.Hour })
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", fields{}).Key
	st.Do(t, coder, api.TaskRelease, api.TaskReleaseInput{RunWrite: in(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: in(s.Take(coder, key)), EndReason: api.EndFailed})
	require.Equal(t, []api.WaitCode{api.WaitBackoff}, s.Waits(key))
}

func TestAQuestionEndsTheRunAndAPermissionWaitsInIt(t *testing.T) {
	s := board(t, reserving)
	coder, architect := s.Agent("coder"), manager(s)
	key := s.Todo("WEB", "T", fields{}).Key
	question := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: in(s.Take(coder, key)), Text: "Which?"})
	require.Empty(t, next(t, coder))
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "This"})
	st.Refused(t, api.CodeConflict, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "That"})
	require.Equal(t, []api.WaitCode{api.WaitReserved}, s.Waits(key))

	run := s.Take(coder, key)
	permission := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: in(run), Kind: api.AskPermission, Text: "rm x", TimeoutSeconds: 1})
	st.Refused(t, api.CodeForbidden, architect, api.AskAnswer, api.AskAnswerInput{Ask: permission.ID, Answer: api.Allow})
	expired := s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskExpired })
	require.Equal(t, api.Deny, expired.Data.Ask.Answer)
	require.Equal(t, api.StatusInProgress, s.Task(key).Status)
}

func TestACapabilityThatNobodyOffersOpensOneAsk(t *testing.T) {
	s := board(t)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", fields{Capabilities: api.Set([]string{"rust"})}).Key
	offer := func(capabilities ...string) {
		st.Do(t, coder, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Capabilities: api.Set(capabilities)}})
	}
	offer("go")
	require.Len(t, s.OpenAsks(), 1)
	offer("rust")
	require.Empty(t, s.OpenAsks())
	require.Empty(t, s.Waits(key))
	offer("go")
	require.Equal(t, []api.WaitCode{api.WaitCapability, api.WaitAsk}, s.Waits(key))
}

func TestOnlyAMarkedRunnerTakesACommand(t *testing.T) {
	s := board(t)
	offers := api.MemberFields{Commands: api.Set([]string{"deploy"})}
	unmarked := s.Member("unmarked", api.KindAgent, offers)
	offers.Runner = api.Set(true)
	marked := s.Member("marked", api.KindAgent, offers)
	key := s.Todo("WEB", "T", fields{Command: api.Set(api.Command{Name: "deploy"})}).Key
	require.Empty(t, next(t, unmarked))
	st.Refused(t, api.CodeConflict, unmarked, api.TaskTake, api.TaskTakeInput{Task: key})
	require.Equal(t, key, next(t, marked))
}

func TestReassigningStopsTheHolder(t *testing.T) {
	s := board(t)
	coder, other := s.Agent("coder"), s.Agent("other")
	key := s.Todo("WEB", "T", fields{}).Key
	run := s.Take(coder, key)
	require.Zero(t, st.Do(t, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("other")}).Attempts)
	require.Equal(t, api.EndStopped, st.Do(t, s.Owner, api.RunGet, api.RunInput{Run: run.ID}).EndReason)
	require.Equal(t, []string{"", key}, []string{next(t, coder), next(t, other)})
}
