package runner_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func checked(name string) api.PolicyPatch {
	return api.PolicyPatch{HumanApprovals: api.Set(0), Checks: api.Set([]string{name})}
}

// hireMachine adds an agent with no model, which offers the commands.
func (tm *team) hireMachine(commands map[string]runner.Command) {
	tm.config.Commands = commands
	tm.config.Agents["ci"] = runner.Agent{Token: tm.Member("ci", api.KindAgent, api.MemberFields{Runner: api.Set(true)}).Token}
}

func TestRedThenGreenCheck(t *testing.T) {
	tm := newTeam(t, checked("regression"))
	tm.commit("sum", "3\n")
	coder := tm.hire("coder", runner.Agent{})
	tm.hireMachine(map[string]runner.Command{"regression": {RedGreen: []string{"*_test.sh"}, Evidence: []string{"out/**"},
		Run: []string{"sh", "-ec", `mkdir out; cp sum out/; for t in $(find . -name '*_test.sh'); do sh "$t"; done`}}})
	key := tm.todo("Fix the sum")
	tm.start()

	turn := coder.next()
	turn.write("sum", "4\n")
	turn.submit("Fixed.")
	turn = coder.next("has no test file")
	turn.write("t/sum_test.sh", "true")
	turn.submit("Tested.")
	turn = coder.next("pass without the fix")
	turn.write("t/sum_test.sh", "grep -q 5 sum || { echo want five; exit 1; }")
	turn.submit("Tested better.")
	turn = coder.next("want five")
	turn.write("sum", "5\n")
	turn.submit("Fixed better.")

	check := tm.WaitStatus(key, api.StatusDone).Checks[0]
	assert.Equal(t, api.CheckPass, check.State)
	assert.Contains(t, check.Output, "fails, as it should")
	require.Len(t, check.Evidence, 1)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte("5\n"))), check.Evidence[0].SHA256)
	tm.eventually("every checkout goes", func() bool { return len(tm.checkouts()) == 0 })
}

func TestCheckWithoutAVerdictIsInconclusive(t *testing.T) {
	for reason, project := range map[string]runner.Project{
		"timed out":    {Commands: map[string]runner.Command{"test": {Run: []string{"sleep", "600"}, Timeout: duration(50 * time.Millisecond)}}},
		"not found":    {Commands: map[string]runner.Command{"test": {Run: []string{"no-such-program"}}}},
		"setup failed": {Setup: []string{"test", "!", "-e", "new.txt"}},
	} {
		t.Run(reason, func(t *testing.T) {
			tm := newTeam(t, checked("test"))
			coder := tm.hire("coder", runner.Agent{})
			tm.hireMachine(map[string]runner.Command{"test": {Run: []string{"true"}}})
			tm.config.Projects = map[string]runner.Project{"WEB": project}
			key := tm.todo("Write")
			tm.start()
			turn := coder.next()
			turn.write("new.txt", "new")
			turn.submit("Done.")

			tm.asked(key)
			reports := tm.Events(api.EventCheckReported)
			assert.Greater(t, len(reports), 1)
			task := tm.Task(key)
			assert.Equal(t, api.StatusInReview, task.Status)
			assert.Equal(t, api.CheckInconclusive, task.Checks[0].State)
			assert.Contains(t, task.Checks[0].Output, reason)
		})
	}
}

func TestCommandStep(t *testing.T) {
	tm := newTeam(t, unreviewed)
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(1)}})
	tm.hireMachine(map[string]runner.Command{"show": {Run: []string{"cat"}, Args: []string{`[\w.$()-]+`}}})
	step := func(arguments ...string) string {
		return tm.Todo("WEB", "Show", api.TaskFields{Command: api.Set(api.Command{Name: "show", Args: arguments})}).Key
	}
	good := step("README.md")
	bad := map[string]string{step("../x"): "does not match", step("--help"): "is an option", step("a", "b"): "allows 1 argument", step("$(id)"): "$(id)"}
	tm.start()
	assert.Equal(t, "# Web\n", tm.WaitStatus(good, api.StatusDone).Result)
	for key, reason := range bad {
		run := tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded && e.Task == key }).Data.Run
		assert.Equal(t, api.EndFailed, run.EndReason)
		assert.Contains(t, run.Reason, reason)
		assert.Contains(t, words.From(run.Wording, "").In(api.LangRussian), "команда show: ")
	}
}

func TestChangesThatFailTogetherKeepTheBaseGreen(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{Checks: api.Set([]string{"test"})})
	coder := tm.hire("coder", runner.Agent{})
	tm.hireMachine(map[string]runner.Command{"test": {Run: []string{"sh", "-c", "if [ -e a ] && [ -e b ]; then echo a excludes b; exit 1; fi"}}})
	first, second := tm.todo("Add a"), tm.todo("Add b")
	tm.start()
	for _, change := range [][2]string{{first, "a"}, {second, "b"}} {
		turn := coder.next("Do " + change[0])
		turn.write(change[1], "new")
		turn.submit("Added.")
		tm.WaitTask(change[0], func(task api.TaskDetail) bool { return len(task.Checks) == 1 && task.Checks[0].State == api.CheckPass })
	}
	tm.judge(first, api.Approve, "")
	tm.WaitStatus(first, api.StatusDone)
	tm.judge(second, api.Approve, "")

	turn := coder.next(second+" was rejected", "a excludes b")
	assert.Equal(t, "README.md\na", git(t, tm.remote, "ls-tree", "--name-only", "main"))
	turn.shell("test -e a && mv b c")
	turn.submit("Renamed.")
	tm.judge(second, api.Approve, "")
	tm.WaitStatus(second, api.StatusDone)
	assert.Equal(t, "README.md\na\nc", git(t, tm.remote, "ls-tree", "--name-only", "main"))
}
