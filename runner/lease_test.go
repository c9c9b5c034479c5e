package runner_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// leaseClock is a tracker's clock that a test moves past a lease.
type leaseClock struct{ lead atomic.Int64 }

func (c *leaseClock) use(config *server.Config) {
	config.Clock = func() time.Time { return time.Now().Add(time.Duration(c.lead.Load())) }
}

// expire ends the lease of a runner that has stopped. A heartbeat that was under way may renew it once more.
func (c *leaseClock) expire(tm *team, id string) {
	tm.eventually("the lease expires", func() bool {
		run := servertest.Do(tm.t, tm.Owner, api.RunGet, api.RunInput{Run: id})
		if run.State == api.RunLive {
			c.lead.Store(max(c.lead.Load(), int64(time.Until(*run.LeaseExpiresAt)+time.Second)))
		}
		return run.EndReason == api.EndExpired
	})
}

func TestAnotherContinuesFromAKilledRunnersRef(t *testing.T) {
	var clock leaseClock
	tm := newTeam(t, unreviewed, clock.use)
	tm.config.SaveInterval = duration(500 * time.Millisecond)
	first := tm.hire("first", runner.Agent{})
	token := tm.config.Agents["first"].Token
	key := tm.todo("Write")
	process := tm.spawn("first")()

	turn := first.next()
	run := tm.live(key)
	turn.write("half.txt", "half\n")
	tm.eventually("the work is saved", func() bool { return tm.show(run.Git.Branch, "half.txt") != "" })
	require.NoError(t, process.Process.Kill())
	turn.dies()
	clock.expire(tm, run.ID)

	tm.config.SaveInterval = runner.Duration{}
	second := tm.hire("second", runner.Agent{})
	tm.start()
	turn = second.next("unfinished work of an earlier run")
	_ = servertest.Refused(t, api.CodeLeaseLost, client.New(tm.URL(), token), api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "Late."})
	turn.write("rest.txt", "rest\n")
	turn.submit("Finished.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "half\nrest\n", tm.show("main", "half.txt")+tm.show("main", "rest.txt"))
}

func TestFrozenOrKilledRunnerResumesItsUnsavedWork(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"frozen": syscall.SIGSTOP, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			var clock leaseClock
			tm := newTeam(t, unreviewed, clock.use, func(config *server.Config) { config.Reserve = time.Hour })
			coder := tm.hire("coder", runner.Agent{})
			key := tm.todo("Write")
			spawn := tm.spawn("coder")
			process := spawn()
			turn := coder.next()
			run := tm.live(key)
			turn.write("half.txt", "half\n")
			require.NoError(t, process.Process.Signal(signal))
			clock.expire(tm, run.ID)
			if signal == syscall.SIGSTOP {
				require.NoError(t, process.Process.Signal(syscall.SIGCONT))
			} else {
				spawn()
			}
			turn.dies()

			turn = coder.next("You are continuing")
			assert.True(t, turn.Resumed)
			turn.submit("Finished.")
			assert.Zero(t, tm.WaitStatus(key, api.StatusDone).Attempts)
			assert.Equal(t, "half\n", tm.show("main", "half.txt"))
		})
	}
}

func TestSIGTERMSavesAndReleases(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	process := tm.spawn("coder")()
	turn := coder.next()
	turn.write("half.txt", "half\n")
	turn.send(move{Verb: "await-cancel"})
	require.NoError(t, process.Process.Signal(syscall.SIGTERM))
	require.NoError(t, process.Wait())

	run, task := tm.live(key), tm.Task(key)
	assert.Equal(t, api.EndReleased, run.EndReason)
	assert.Equal(t, api.StatusTodo, task.Status)
	assert.Zero(t, task.Attempts)
	assert.Equal(t, "half\n", tm.show(run.Git.Branch, "half.txt"))
}

func TestRunSurvivesARestartOfTheTracker(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	tm.start()
	turn := coder.next()
	run := tm.live(key)
	turn.say("<before>")
	tm.Stop()
	turn.say("<during>")
	tm.Restart()
	turn.say("<after>")
	turn.submit("Finished.")
	assert.Equal(t, api.EndCompleted, tm.ended(run.ID).EndReason)
	tm.eventually("the transcript is whole", func() bool {
		return bytes.Contains([]byte(describe(tm.transcript(run.ID))), []byte("<before><during><after>"))
	})
}

func TestCancelStopsTheAgentAndKeepsItsWork(t *testing.T) {
	tm := newTeam(t, unreviewed)
	_, turn, run := tm.halfDone("Write")
	servertest.Do(t, tm.Owner, api.TaskMove, api.TaskMoveInput{Task: run.Task, Status: api.StatusCancelled})
	turn.dies()
	tm.eventually("the checkout goes", func() bool { return len(tm.checkouts()) == 0 })
	assert.Equal(t, "half\n", tm.show(run.Git.Branch, "half.txt"))
}

func TestFailedPushKeepsTheWorkAndSweepSparesIt(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	hook := filepath.Join(tm.remote, "hooks", "pre-receive")
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\necho the disk is full; exit 1\n"), 0o755))
	stop := tm.start()
	turn := coder.next()
	turn.write("work.txt", "work\n")
	assert.Contains(t, turn.refused("task_submit", args{"result": "Done."}), "the disk is full")
	turn.send(move{Verb: "await-cancel"})
	stop()
	assert.Equal(t, key, tm.heard("could not be pushed").Task)

	sweep := func(remove bool) string {
		var out bytes.Buffer
		require.NoError(t, runner.Sweep(t.Context(), tm.config, remove, &out))
		return out.String()
	}
	assert.Contains(t, sweep(true), "keep: it has changes that are not pushed")
	require.NoError(t, os.Remove(hook))
	stop = tm.start()
	turn = coder.next()
	assert.Equal(t, "work", turn.shell("cat work.txt"))
	turn.finish("ask_create", args{"text": "Enough?"})
	stop()

	assert.Contains(t, sweep(false), "can go")
	assert.Len(t, tm.checkouts(), 1)
	assert.Contains(t, sweep(true), "removed")
	assert.Empty(t, tm.checkouts())
	tm.answer(tm.asked("Enough?"), "Yes")
	tm.start()
	turn = coder.next("You are continuing")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "work\n", tm.show("main", "work.txt"))
}
