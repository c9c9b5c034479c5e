package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestAnExpiredRunIsFencedAndItsHolderResumesForFree(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, tb.Reserving, clock.Use)
	coder, other := s.Agent("coder"), s.Agent("other")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	run := *st.Do(t, coder, api.TaskTake, api.TaskTakeInput{LeaseSeconds: 30}).Run
	clock.Advance(time.Minute)
	require.Equal(t, 1, s.WaitStatus(key, api.StatusTodo).Attempts)

	st.Refused(t, api.CodeLeaseLost, coder, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: run.ID}, Text: "late"})
	st.Refused(t, api.CodeLeaseLost, coder, api.TaskMove, api.TaskMoveInput{Write: api.Write{Run: run.ID}, Task: key, Status: api.StatusCancelled})
	st.Refused(t, api.CodeLeaseLost, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}})
	require.Equal(t, []string{run.ID}, st.Do(t, coder, api.RunHeartbeat, api.RunHeartbeatInput{Runs: []string{run.ID}}).Lost)
	require.Empty(t, tb.Next(t, other))
	again := st.Do(t, coder, api.TaskTake, api.TaskTakeInput{})
	require.Zero(t, again.Task.Attempts)
	st.Refused(t, api.CodeForbidden, other, api.TaskRelease, api.TaskReleaseInput{RunWrite: tb.In(*again.Run)})
}

// sweep returns once a sweep has run at the clock's present time or later.
func sweep(s *st.Server, clock *testclock.Clock) {
	probe := s.Todo("WEB", "Probe", api.TaskFields{Assignee: api.Set("owner"), NotBefore: api.Set(clock.Now().Add(10 * time.Second))})
	clock.Advance(10 * time.Second)
	s.WaitTask(probe.Key, tb.Unhindered)
}

func TestALeaseLastsWhileItsHolderIsHeardFrom(t *testing.T) {
	for name, sign := range map[string]func(*testing.T, api.Caller, api.Run){
		"a heartbeat": func(t *testing.T, c api.Caller, run api.Run) {
			st.Do(t, c, api.RunHeartbeat, api.RunHeartbeatInput{Runs: []string{run.ID}})
		},
		"a transcript": func(t *testing.T, c api.Caller, run api.Run) {
			st.Do(t, c, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}})
		},
		"a write that names the run": func(t *testing.T, c api.Caller, run api.Run) {
			st.Do(t, c, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: run.ID}, Text: "still here"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			var clock testclock.Clock
			s := tb.New(t, clock.Use)
			coder := s.Agent("coder")
			run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
			lease := run.LeaseExpiresAt.Sub(run.StartedAt)
			clock.Advance(lease * 2 / 3)
			sign(t, coder, run)
			clock.Advance(lease * 2 / 3)
			sweep(s, &clock)
			require.Equal(t, "coder", s.Task(run.Task).Holder)
			clock.Advance(lease / 3)
			require.Equal(t, api.EndExpired, s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded }).Data.Run.EndReason)
		})
	}
}

func TestAnOutageOfEveryServerExtendsLeases(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, clock.Use)
	run := s.Take(s.Agent("coder"), s.Todo("WEB", "T", api.TaskFields{}).Key)
	s.Stop()
	clock.Advance(2 * time.Hour)
	// An outage is measured by the database's own clock, so that moving the board's is not taken for one.
	s.Exec("update pulse set at = at - interval '2 hours'")
	s.Restart()
	sweep(s, &clock)
	require.Equal(t, api.RunLive, st.Do(t, s.Owner, api.RunGet, api.RunInput{Run: run.ID}).State)
}

func TestAReservationEnds(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, tb.Reserving, clock.Use)
	coder, other := s.Agent("coder"), s.Agent("other")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	question := st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(s.Take(coder, key)), Text: "Which?"})
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "This"})
	clock.Advance(55 * time.Minute)
	sweep(s, &clock)
	require.Empty(t, tb.Next(t, other))
	clock.Advance(5 * time.Minute)
	s.WaitTask(key, tb.Unhindered)
	require.Equal(t, key, tb.Next(t, other))
}

func TestAFailureBacksOffForTwiceAsLongUpToHalfAnHour(t *testing.T) {
	for name, cause := range map[string]api.Cause{"the task after a failure": "", "the agent after an outage": api.CauseOutage} {
		t.Run(name, func(t *testing.T) {
			var clock testclock.Clock
			s := tb.New(t, tb.BackingOff, clock.Use)
			tb.Change(t, s, api.ProjectFields{MaxAttempts: api.Set(10)})
			coder := s.Agent("coder")
			run := s.Take(coder, s.Todo("WEB", "T", api.TaskFields{}).Key)
			for _, minutes := range []time.Duration{10, 20, 30, 30} {
				st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: api.EndFailed, Cause: cause})
				clock.Advance((minutes - 2) * time.Minute)
				st.Refused(t, api.CodeConflict, coder, api.TaskTake, api.TaskTakeInput{Task: run.Task})
				clock.Advance(2 * time.Minute)
				run = s.Take(coder, run.Task)
			}
		})
	}
}

func TestOnlyFailuresBackOff(t *testing.T) {
	var clock testclock.Clock
	s := tb.New(t, tb.BackingOff, clock.Use)
	coder := s.Agent("coder")
	key := s.Todo("WEB", "T", api.TaskFields{}).Key
	st.Do(t, coder, api.TaskRelease, api.TaskReleaseInput{RunWrite: tb.In(s.Take(coder, key))})
	st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(s.Take(coder, key)), EndReason: api.EndFailed})
	require.Equal(t, []api.WaitCode{api.WaitBackoff}, s.Waits(key))
	clock.Advance(20 * time.Minute)
	s.WaitTask(key, tb.Unhindered)
}
