package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/version"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

// reloadFrom hands the runner what reading its file gives.
func (tm *team) reloadFrom(config runner.Config, err error) {
	tm.hangUps <- syscall.SIGHUP
	tm.files <- func() (runner.Config, error) { return config, err }
}

func (tm *team) reload() { tm.reloadFrom(tm.snapshot(), nil) }

func (tm *team) edit(name string, change func(*runner.Agent)) {
	agent := tm.config.Agents[name]
	change(&agent)
	tm.config.Agents[name] = agent
}

func (tm *team) awaitMember(name, what string, holds func(api.Member) bool) (m api.Member) {
	tm.t.Helper()
	tm.eventually(name+" "+what, func() bool {
		m = servertest.Do(tm.t, tm.Owner, api.MemberGet, api.MemberInput{Member: name})
		return holds(m)
	})
	return m
}

// reports waits until a member's runner has exactly these problems, each as its code and its agent.
func (tm *team) reports(name string, want ...string) []api.RunnerProblem {
	tm.t.Helper()
	return tm.awaitMember(name, "reports", func(m api.Member) bool {
		return slices.EqualFunc(m.RunnerProblems, want, func(p api.RunnerProblem, s string) bool { return string(p.Code)+" "+p.Agent == s })
	}).RunnerProblems
}

func (tm *team) give(name, title string) string {
	return tm.Todo("WEB", title, api.TaskFields{Assignee: api.Set(name)}).Key
}

func (tm *team) setDisabled(name string, disabled bool) {
	servertest.Do(tm.t, tm.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: name, Disabled: api.Set(disabled)})
}

func TestAgentThatCannotWorkStopsAlone(t *testing.T) {
	tm := newTeam(t, humanReview)
	retry := make(chan struct{})
	tm.sleep = func(ctx context.Context, _ time.Duration) bool {
		select {
		case <-retry:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	coder, gone := tm.hire("coder", runner.Agent{}), tm.hire("gone", runner.Agent{})
	tm.setDisabled("gone", true)
	tm.config.Agents["mistyped"] = runner.Agent{Token: "tb_no-such-token", Command: []string{"true"}}
	tm.config.Agents["unset"] = runner.Agent{TokenEnv: "NO_SUCH_TOKEN", Command: []string{"true"}}
	tm.start()

	problems := tm.reports("coder", "token gone", "token mistyped", "start unset")
	assert.Contains(t, problems[0].Text, "disabled")
	assert.Contains(t, problems[2].Text, "set NO_SUCH_TOKEN")
	key := tm.give("coder", "First")
	coder.next().submit("Done.")
	tm.WaitStatus(key, api.StatusInReview)

	tm.setDisabled("gone", false)
	tm.eventually("the enabled agent comes back by itself", func() bool {
		retry <- struct{}{}
		return len(servertest.Do(t, tm.Owner, api.MemberGet, api.MemberInput{Member: "gone"}).Takes) > 0
	})
	tm.reports("coder", "token mistyped", "start unset")

	key = tm.give("gone", "Second")
	turn := gone.next()
	tm.setDisabled("coder", true)
	tm.reports("gone", "token coder", "token mistyped", "start unset")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusInReview)
}

func TestReloadReachesNewRunsAndSparesLiveOnes(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{Model: "old", Env: map[string]string{"API_KEY": "dropped-by-the-reload"}})
	tm.start()
	first := tm.give("coder", "First")
	live := coder.next()

	tm.edit("coder", func(a *runner.Agent) { a.Model, a.Slots, a.Env, a.Capabilities = "new", 2, nil, []string{"go"} })
	added := tm.hire("added", runner.Agent{})
	tm.reload()
	tm.Todo("WEB", "Second", api.TaskFields{Capabilities: api.Set([]string{"go"})})
	assert.Equal(t, "new", coder.next("Second").Model)
	tm.give("added", "Third")
	added.next("Third")

	live.shell("echo $API_KEY >leak.txt")
	assert.Contains(t, live.refused("task_submit", args{"result": "Done."}), "leak.txt")
	live.shell("rm leak.txt")
	live.submit("Done.")
	run := tm.ended(tm.live(first).ID)
	assert.Equal(t, api.EndCompleted, run.EndReason)
	assert.Equal(t, "old", run.Agent.Model)
}

func TestBadReloadChangesNothing(t *testing.T) {
	tm := newTeam(t, humanReview)
	coder := tm.hire("coder", runner.Agent{Model: "old", Capabilities: []string{"go"}})
	tm.start()
	tm.awaitMember("coder", "works", func(m api.Member) bool { return len(m.Takes) > 0 })
	good := tm.config.Agents["coder"]
	refused := func(why string) {
		t.Helper()
		tm.awaitMember("coder", "says "+why, func(m api.Member) bool {
			return len(m.RunnerProblems) == 1 && m.RunnerProblems[0].Code == api.ProblemReload && strings.Contains(m.RunnerProblems[0].Text, why)
		})
	}
	tm.reloadFrom(runner.Config{}, errors.New("runner.toml:3: unknown setting modle"))
	refused("runner.toml:3: unknown setting modle")
	for why, spoil := range map[string]func(*runner.Agent){
		"agents.coder.slots":        func(a *runner.Agent) { a.Slots = -1 },
		"agents.coder.capabilities": func(a *runner.Agent) { a.Capabilities = []string{" "} },
		"no-such-agent":             func(a *runner.Agent) { a.Command = []string{"no-such-agent"} },
		"refuses its token":         func(a *runner.Agent) { a.Token = "tb_no-such-token" },
		"who is a human":            func(a *runner.Agent) { a.Token = tm.Member("ann", api.KindHuman, api.MemberFields{}).Token },
		"set NO_SUCH_GIT_TOKEN":     func(a *runner.Agent) { a.GitTokenEnv = "NO_SUCH_GIT_TOKEN" },
	} {
		tm.config.Agents["coder"] = good
		tm.edit("coder", func(a *runner.Agent) { a.Model = "new"; spoil(a) })
		tm.reload()
		refused(why)
	}
	tm.give("coder", "First")
	assert.Equal(t, "old", coder.next().Model)

	tm.config.Agents["coder"] = good
	tm.reload()
	tm.reports("coder")
}

func TestAgentFinishesItsRunsBeforeItLeavesOrReconnects(t *testing.T) {
	for name, change := range map[string]func(*team){
		"renamed": func(tm *team) { tm.config.Agents = map[string]runner.Agent{"renamed": tm.config.Agents["coder"]} },
		"moved":   func(tm *team) { tm.config.WorkDir = filepath.Join(tm.config.WorkDir, "moved") },
		"new token": func(tm *team) {
			token := servertest.Do(tm.t, tm.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "next"}).Token
			file := filepath.Join(tm.config.WorkDir, "token")
			require.NoError(tm.t, os.WriteFile(file, []byte(token), 0o600))
			tm.edit("coder", func(a *runner.Agent) { a.Token, a.TokenFile = "", file })
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, humanReview)
			coder := tm.hire("coder", runner.Agent{Slots: 2})
			tm.start()
			first := tm.give("coder", "First")
			live := coder.next()

			tm.edit("coder", func(a *runner.Agent) { a.Model, a.Capabilities = "new", []string{"go"} })
			change(tm)
			tm.reload()
			tm.reload() // the runner takes the second only when it is done with the first
			second := tm.Todo("WEB", "Second", api.TaskFields{Capabilities: api.Set([]string{"go"})}).Key
			live.write("page.txt", "x\n")
			live.submit("Done.")
			tm.WaitStatus(first, api.StatusInReview)

			next := coder.next("Second")
			assert.Equal(t, "new", next.Model)
			assert.Contains(t, next.Dir, filepath.Base(tm.config.WorkDir))
			assert.Zero(t, tm.WaitStatus(second, api.StatusInProgress).Attempts)
		})
	}
}

func TestProfilePicksTheModel(t *testing.T) {
	tm := newTeam(t, humanReview)
	tm.hire("plain", runner.Agent{})
	coder := tm.hire("coder", runner.Agent{Profiles: map[string]runner.Profile{"strong": {Model: "opus"}}})
	key := tm.Todo("WEB", "Hard", api.TaskFields{Profile: api.Set("strong")}).Key
	tm.start()
	turn := coder.next()
	assert.Equal(t, "opus", turn.Model)
	turn.say("Thinking.")
	turn.write("page.txt", "x\n")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusInReview)
	agentOf := func(model string) {
		want := api.RunAgent{Program: "scripted", Version: "1.0", Model: model, RunnerVersion: version.String()}
		tm.eventually("the run names "+model, func() bool { got := tm.live(key).Agent; return got != nil && *got == want })
	}
	agentOf("opus")

	servertest.Do(t, tm.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Profile: api.Set("")}})
	servertest.Do(t, tm.Owner, api.TaskAssign, api.TaskAssignInput{Task: key, Assignee: api.Set("coder")})
	tm.judge(key, api.Reject, "Again.")
	turn = coder.next("Again.")
	assert.False(t, turn.Resumed, "a resumed session may keep its model")
	assert.Empty(t, turn.Model)
	agentOf("scripted")
}
