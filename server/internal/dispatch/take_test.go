package dispatch_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestTakeFollowsPriorityAgeAndRouting(t *testing.T) {
	s := tb.New(t)
	coder, gopher := s.Agent("coder"), s.Agent("gopher", "go")
	s.Todo("WEB", "Old", api.TaskFields{})
	s.Todo("WEB", "Go", api.TaskFields{Capabilities: api.Set([]string{"Go"}), Priority: api.Set(0)})
	s.Todo("WEB", "Urgent", api.TaskFields{Priority: api.Set(1)})
	s.Todo("WEB", "Assigned", api.TaskFields{Assignee: api.Set("gopher"), Priority: api.Set(4)})
	s.Todo("WEB", "Later", api.TaskFields{NotBefore: api.Set(time.Now().Add(time.Hour))})
	s.Todo("WEB", "New", api.TaskFields{})

	require.Equal(t, "WEB-3", tb.Next(t, coder))
	for _, want := range []string{"WEB-2", "WEB-4"} {
		require.Equal(t, want, st.Do(t, gopher, api.TaskTake, api.TaskTakeInput{RoutedOnly: true}).Task.Key)
	}
	require.Equal(t, api.Taken{}, st.Do(t, gopher, api.TaskTake, api.TaskTakeInput{RoutedOnly: true}))
	require.Equal(t, []string{"WEB-1", "WEB-6", ""}, []string{tb.Next(t, coder), tb.Next(t, gopher), tb.Next(t, coder)})
}

func TestEveryWaitingAgentGetsOneOfTheNewTasks(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, clock.Use)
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
		made = append(made, s.Todo("WEB", "T", api.TaskFields{NotBefore: api.Set(clock.Now().Add(time.Duration(i%2) * time.Minute))}).Key)
	}
	clock.Advance(time.Minute)
	takers.Wait()
	require.ElementsMatch(t, made, keys)
}

func TestAttemptsStopATaskUntilAPersonAnswers(t *testing.T) {
	s := tb.New(t)
	coder, architect := s.Agent("coder"), tb.Manager(s)
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(2)}})
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	st.Do(t, s.Owner, api.RunStop, api.RunStopInput{RunWrite: tb.In(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(coder, key)), EndReason: api.EndReleased, Cause: api.CauseShutdown})
	require.Zero(t, s.Task(key).Attempts)
	st.Do(t, coder, api.TaskRelease, api.TaskReleaseInput{RunWrite: tb.In(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(coder, key)), EndReason: api.EndFailed})

	require.Empty(t, tb.Next(t, coder))
	answer := api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "try the other library"}
	st.Refused(t, api.CodeForbidden, architect, api.AskAnswer, answer)
	st.Do(t, s.Owner, api.AskAnswer, answer)
	require.Zero(t, s.Task(key).Attempts)
	require.Equal(t, key, tb.Next(t, coder))
}

func TestAQuestionEndsTheRunAndAPermissionWaitsInIt(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, tb.Reserving, clock.Use)
	coder, architect := s.Agent("coder"), tb.Manager(s)
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	question := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(s.Take(coder, key)), Text: "Which?"})
	require.Empty(t, tb.Next(t, coder))
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "This"})
	st.Refused(t, api.CodeConflict, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "That"})
	require.Equal(t, []api.WaitCode{api.WaitReserved}, s.Waits(key))

	run := s.Take(coder, key)
	permission := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: "rm x", TimeoutSeconds: 300})
	st.Refused(t, api.CodeForbidden, architect, api.AskAnswer, api.AskAnswerInput{Ask: permission.ID, Answer: api.Allow})
	clock.Advance(5 * time.Minute)
	expired := s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAskExpired })
	require.Equal(t, api.Deny, expired.Data.Ask.Answer)
	require.Equal(t, api.StatusInProgress, s.Task(key).Status)
}

func TestACapabilityThatNobodyOffersOpensOneAsk(t *testing.T) {
	s := tb.New(t)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", api.TaskFields{Capabilities: api.Set([]string{"rust"})}).Key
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
	s := tb.New(t)
	offers := api.MemberFields{Commands: api.Set([]string{"deploy"})}
	unmarked := s.Member("unmarked", api.KindAgent, offers)
	offers.Runner = api.Set(true)
	marked := s.Member("marked", api.KindAgent, offers)
	key := s.Todo("WEB", "T", api.TaskFields{Command: api.Set(api.Command{Name: "deploy"})}).Key
	require.Empty(t, tb.Next(t, unmarked))
	st.Refused(t, api.CodeConflict, unmarked, api.TaskTake, api.TaskTakeInput{Task: key})
	require.Equal(t, key, tb.Next(t, marked))
}

func TestReassigningStopsTheHolder(t *testing.T) {
	s := tb.New(t)
	coder, other := s.Agent("coder"), s.Agent("other")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	run := s.Take(coder, key)
	require.Zero(t, st.Do(t, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("other")}).Attempts)
	require.Equal(t, api.EndStopped, st.Do(t, s.Owner, api.RunGet, api.RunInput{Run: run.ID}).EndReason)
	require.Equal(t, []string{"", key}, []string{tb.Next(t, coder), tb.Next(t, other)})
}

func TestACommandsOnlyTakePassesOverOtherWork(t *testing.T) {
	s := tb.New(t)
	runner, only := tb.Runner(s, "runner", "deploy"), api.TaskTakeInput{CommandsOnly: true}
	plain := s.Todo("WEB", "Urgent", api.TaskFields{Priority: api.Set(0), Assignee: api.Set("runner")}).Key
	s.Todo("WEB", "Not offered", api.TaskFields{Command: api.Set(api.Command{Name: "backup"})})
	require.Nil(t, st.Do(t, runner, api.TaskTake, only).Run)
	st.Refused(t, api.CodeConflict, runner, api.TaskTake, api.TaskTakeInput{CommandsOnly: true, Task: plain})

	waiting := tb.WaitingTake(t, s, runner, only)
	s.Todo("WEB", "Plain", api.TaskFields{})
	deploy := s.Todo("WEB", "Deploy", api.TaskFields{Command: api.Set(api.Command{Name: "deploy"})}).Key
	require.Equal(t, deploy, waiting())
	require.Equal(t, plain, tb.Next(t, runner))
}
