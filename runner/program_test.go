package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func (u *turn) overflow() {
	u.t.Helper()
	u.say("Prompt is too long")
	u.send(move{Verb: "fail", Text: "Prompt is too long"})
}

func TestAFullContextGivesWayToANewSessionWithTheHistory(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder, turn, run := tm.halfDone("Write the greeting")
	turn.call("chat_send", args{"text": "The first half is done."})
	turn.overflow()

	turn = coder.next("Write the greeting", "The first half is done.", "context filled up")
	assert.Equal(t, 1, turn.Number, "the session is new")
	assert.Equal(t, "half", turn.shell("cat half.txt"))
	turn.submit("Done")
	assert.Equal(t, api.EndCompleted, tm.ended(run.ID).EndReason)
	assert.Zero(t, tm.Task(run.Task).Attempts)
}

func TestAFullSessionIsNeverResumed(t *testing.T) {
	for name, c := range map[string]struct {
		work     bool
		sessions int
	}{"the prompt alone fills it": {false, 1}, "each session fills up": {true, 3}} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, unreviewed)
			coder := tm.hire("coder", runner.Agent{})
			key := tm.todo("Write")
			tm.start()
			var run api.Run
			for range c.sessions {
				turn := coder.next()
				if run = tm.live(key); c.work {
					turn.shell("true")
				}
				turn.overflow()
			}
			assert.Equal(t, "Prompt is too long", tm.ended(run.ID).Reason)
			turn := coder.next("Write")
			assert.False(t, turn.Resumed)
			turn.send(move{Verb: "await-cancel"})
		})
	}
}

func TestAnAgentWaitsUntilItsLimitResets(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := servertest.Do(t, tm.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Write", Status: api.StatusTodo,
		TaskFields: api.TaskFields{Assignee: api.Set("coder")}}).Key
	tm.start()
	turn := coder.next()
	run, reset := tm.live(key), time.Now().UTC().Add(50*time.Hour).Truncate(time.Hour)
	turn.send(move{Verb: "fail", Text: "You're out of extra usage · resets " + reset.Format("Jan 2, 3pm (MST)")})
	tm.ended(run.ID)

	task := tm.Task(key)
	assert.Zero(t, task.Attempts)
	require.Len(t, task.WaitingFor, 1)
	assert.Equal(t, reset.Format(time.RFC3339), task.WaitingFor[0].Subject)
}

// The scripted agent stands for a version of Claude that lacks the mode in which it asks.
func TestAProgramThatCannotAskStartsOnlyWithFullAccess(t *testing.T) {
	tm := newTeam(t, unreviewed)
	free := tm.hire("free", runner.Agent{Preset: "claude", Access: "all"})
	tm.hire("bound", runner.Agent{Preset: "claude", Access: "read-write"})
	tm.give("free", "Write")
	tm.start()
	assert.Contains(t, tm.reports("free", "start bound")[0].Text, "cannot be made to ask")
	free.next().submit("Done")
}

func TestAReloadCannotBindAProgramThatCannotAsk(t *testing.T) {
	tm := newTeam(t, unreviewed)
	free := tm.hire("free", runner.Agent{Preset: "claude", Access: "all"})
	tm.start()
	tm.awaitMember("free", "works", func(m api.Member) bool { return len(m.Takes) > 0 })
	tm.edit("free", func(a *runner.Agent) { a.Access = "read-write" })
	tm.reload()
	assert.Contains(t, tm.reports("free", "reload ")[0].Text, "cannot be made to ask")
	tm.give("free", "Write")
	free.next().submit("Done")
}

func TestAProgramReplacedByOneThatCannotAskStopsItsAgentUntilItIsMended(t *testing.T) {
	tm := newTeam(t, unreviewed)
	retry := make(chan struct{})
	tm.sleep = func(ctx context.Context, d time.Duration) bool {
		if d < 30*time.Second {
			return ctx.Err() == nil
		}
		select {
		case <-retry:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	// The scripted agent stands for pi's adapter, whose version alone says whether it asks.
	version := filepath.Join(t.TempDir(), "version")
	install := func(number string) { require.NoError(t, os.WriteFile(version, []byte(number), 0o600)) }
	install("0.0.34")
	coder := tm.hire("coder", runner.Agent{Preset: "pi", Access: "read-write", Env: map[string]string{scripted.VersionFile: version}})
	tm.start()
	tm.awaitMember("coder", "works", func(m api.Member) bool { return m.Online && len(m.Takes) > 0 })

	install("0.0.33")
	key := tm.give("coder", "Write")
	ended := tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded }).Data.Run
	assert.Contains(t, ended.Reason, "0.0.33 cannot be made to ask")
	assert.Contains(t, tm.reports("coder", "start coder")[0].Text, "0.0.33 cannot be made to ask")
	tm.eventually("the owner's inbox has the task", func() bool {
		items := servertest.Do(t, tm.Owner, api.InboxList, api.InboxListInput{}).Items
		return len(items) == 1 && items[0].Wait != nil && items[0].Wait.Code == api.WaitStopped
	})
	assert.Zero(t, tm.Task(key).Attempts)

	retry <- struct{}{}
	retry <- struct{}{} // the first trial is over, and has failed
	install("0.0.35")
	close(retry)
	coder.next("Write").send(move{Verb: "await-cancel"})
	tm.reports("coder")
}
