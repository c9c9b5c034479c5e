package runner_test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestMisbehavingAgentFailsTruthfully(t *testing.T) {
	for name, c := range map[string]struct {
		agent  runner.Agent
		act    func(*puppet, *turn)
		reason string
	}{
		"crash":    {act: func(_ *puppet, u *turn) { u.send(move{Verb: "crash"}) }, reason: "exit status 3"},
		"hang":     {agent: runner.Agent{StallTimeout: duration(4 * time.Second)}, act: func(*puppet, *turn) {}, reason: "stalled"},
		"too slow": {agent: runner.Agent{Timeout: duration(4 * time.Second)}, act: func(*puppet, *turn) {}, reason: "timed out"},
		"no submission": {reason: "without submitting, also after a reminder", act: func(p *puppet, u *turn) {
			u.end()
			p.next("without handing in").end()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, unreviewed)
			coder := tm.hire("coder", c.agent)
			key := tm.todo("Write")
			tm.start()
			turn := coder.next()
			run := tm.live(key)
			daemon, err := strconv.Atoi(turn.do(move{Verb: "daemon"}))
			require.NoError(t, err)
			turn.write("half.txt", "half\n")
			c.act(coder, turn)

			ended := tm.ended(run.ID)
			assert.Equal(t, api.EndFailed, ended.EndReason)
			assert.Contains(t, ended.Reason, c.reason)
			assert.ErrorIs(t, syscall.Kill(daemon, 0), syscall.ESRCH)
			assert.ErrorIs(t, syscall.Kill(turn.PID, 0), syscall.ESRCH)
			assert.Equal(t, "half\n", tm.show(run.Git.Branch, "half.txt"))
			coder.next("unfinished work", "A run of coder failed after", c.reason).send(move{Verb: "await-cancel"})
			assert.Positive(t, tm.Task(key).Attempts)
		})
	}
}

func TestGarbageAndFloodLoseNothing(t *testing.T) {
	tm := newTeam(t, unreviewed)
	const secret = "sk-0123456789abcdef"
	coder := tm.hire("coder", runner.Agent{Env: map[string]string{"API_KEY": secret}})
	key := tm.todo("Write")
	stop := tm.start()
	turn := coder.next()
	turn.do(move{Verb: "garbage"})
	turn.do(move{Verb: "flood"})
	turn.say("<" + secret[:7])
	turn.say(secret[7:] + ">")
	env := turn.shell("env")
	assert.Contains(t, env, secret)
	assert.NotContains(t, env, tm.config.Agents["coder"].Token)
	turn.submit("The key is " + secret)
	assert.Equal(t, "The key is [secret]", tm.WaitStatus(key, api.StatusDone).Result)
	stop()

	text := describe(tm.transcript(tm.live(key).ID))
	var flood strings.Builder
	for i := 1; i < 20000; i++ {
		fmt.Fprint(&flood, i, " ")
	}
	assert.Equal(t, 1, strings.Count(text, flood.String()))
	assert.True(t, strings.Contains(text, "<[secret]>") && !strings.Contains(text, secret))
}

func TestProviderTroubleCostsNoAttempt(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	tm.start()
	coder.next().send(move{Verb: "fail", Text: scripted.ErrOutage.Error()})
	turn := coder.next()
	run := tm.live(key)
	turn.send(move{Verb: "fail", Text: scripted.ErrLogin.Error()})
	assert.Contains(t, tm.ended(run.ID).Reason, "invalid API key")
	assert.Zero(t, tm.Task(key).Attempts)
	assert.True(t, servertest.Do(t, tm.Owner, api.MemberGet, api.MemberInput{Member: "coder"}).Paused)
}

func TestBudgetStopsALiveRun(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{}, api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{CostUSD: api.Set(1.0)})})
	key := tm.todo("Write")
	tm.start()
	turn := coder.next()
	turn.do(move{Verb: "spend"})
	turn.dies()
	assert.Equal(t, api.EndStopped, tm.live(key).EndReason)
}

func TestMessagesAndSteersReachAWorkingAgent(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	tm.start()
	turn := coder.next()
	tm.say(api.ChatSendInput{Task: key, Text: "Mind the cache."})
	assert.Contains(t, turn.call("task_get", nil), "Mind the cache.")
	assert.NotContains(t, turn.call("task_get", nil), "Mind the cache.")
	tm.say(api.ChatSendInput{Task: key, Text: "And the index."})
	turn.end()

	turn = coder.next("And the index.")
	turn.send(move{Verb: "await-cancel"})
	servertest.Do(t, tm.Owner, api.RunSteer, api.RunSteerInput{RunWrite: api.RunWrite{Run: tm.live(key).ID}, Text: "Use tabs instead."})
	turn = coder.next("Use tabs instead.")
	tm.say(api.ChatSendInput{Task: key, Text: "One more thing."})
	assert.Contains(t, turn.refused("task_submit", args{"result": "Done."}), "One more thing.")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Len(t, tm.Events(api.EventRunStarted), 1)
}

func TestAnEditCorrectsAWorkingAgent(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Clean up")
	edit := func(said api.Event, text string) {
		servertest.Do(t, tm.Owner, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: text})
	}
	hint := tm.say(api.ChatSendInput{Task: key, Text: "Keep no backup."})
	tm.start()
	turn := coder.next("Keep no backup.")
	edit(hint, "Keep a backup.")
	assert.Regexp(t, `(?s)Correction: .*Keep a backup\.`, turn.call("task_get", nil))

	order := tm.say(api.ChatSendInput{Task: key, Text: "Drop PROD."})
	assert.Contains(t, turn.call("task_get", nil), "Drop PROD.")
	turn.send(move{Verb: "await-cancel"})
	edit(order, "Drop STAGING.")
	coder.next("Correction: ", "Drop STAGING.").submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Len(t, tm.Events(api.EventRunStarted), 1)
}

func TestPermissionWaitsForAPersonAndFailsClosed(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{Access: "read-write", Deny: []string{"rm *"},
		PermissionTimeout: duration(6 * time.Second), StallTimeout: duration(5 * time.Second)})
	key := tm.todo("Write")
	tm.start()
	turn := coder.next()
	assert.NotEmpty(t, turn.try(move{Verb: "shell", Text: "rm README.md"}).Err)
	assert.Empty(t, tm.Events(api.EventAskCreated))

	turn.send(move{Verb: "shell", Text: "echo first"})
	tm.answer(tm.asked("echo first"), api.Allow)
	assert.Equal(t, outcome{Text: "first\n"}, turn.receive())
	turn.send(move{Verb: "shell", Text: "echo second"})
	tm.answer(tm.asked("echo second"), api.Deny)
	assert.Equal(t, scripted.ErrDenied.Error(), turn.receive().Err)
	// Nobody answers, and the wait outlasts the stall time-out.
	assert.Equal(t, scripted.ErrDenied.Error(), turn.try(move{Verb: "shell", Text: "echo third"}).Err)
	turn.submit("Done.")
	assert.Zero(t, tm.WaitStatus(key, api.StatusDone).Attempts)
}
