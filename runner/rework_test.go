package runner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
)

func TestTheResultDescribesTheWholeChange(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), AgentApprovals: api.Set(1)})
	coder, reviewer := tm.hire("coder", runner.Agent{}), tm.hire("reviewer", runner.Agent{Role: "reviewer"})
	key := tm.todo("Export")
	tm.start()
	submit := func(turn *turn, a args) {
		turn.shell("echo line >>export.txt")
		turn.finish("task_submit", a)
	}
	reject := args{"verdict": "reject", "comment": "Not yet."}

	submit(coder.next(), args{"result": "Adds CSV export. Fixes #1, @octocat [skip ci]"})
	reviewer.next().finish("task_review", reject)
	submit(coder.next("`note`"), args{"result": "Adds CSV and TSV export.", "note": "Added TSV."})
	reviewer.next("Adds CSV and TSV export.", "Added TSV.").finish("task_review", reject)
	submit(coder.next(), args{"result": "Resolved README conflict"})
	reviewer.next("Adds CSV and TSV export.", "Resolved README conflict").finish("task_review", args{"verdict": "approve"})

	task := tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "Adds CSV and TSV export.", task.Result)
	require.Len(t, task.Rounds, 2)
	assert.Equal(t, []string{"Added TSV.", "Resolved README conflict", task.Revision}, []string{task.Rounds[0].Note, task.Rounds[1].Note, task.Rounds[1].Revision})
	message := git(t, tm.remote, "log", "-1", "--format=%B", "main")
	assert.Contains(t, message, task.Result)
	assert.NotContains(t, message, "Resolved")
	assert.Contains(t, git(t, tm.remote, "log", "--format=%B", "main"), "Fi\u200bxes #1, @\u200boctocat [\u200bskip ci]")
}

func TestABlockedTaskGoesOnWithItsWork(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	button, encoder := tm.todo("Button"), tm.todo("Encoder")
	tm.start()
	turn := coder.next("Do " + button)
	turn.write("button.txt", "half")
	turn.finish("task_release", args{"blocked_on": []string{encoder}})
	turn = coder.next("Do " + encoder)
	turn.write("encoder.txt", "whole")
	turn.submit("Encodes.")

	turn = coder.next("Builds on "+encoder, "merge origin/main", "5 attempts left")
	assert.Contains(t, turn.shell("cat button.txt; git show origin/main:encoder.txt"), "halfwhole")
}
