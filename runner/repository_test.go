package runner_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner"
)

func TestSubmissionHoldsOnlyWhatTheAgentMeant(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{Env: map[string]string{"MODEL_KEY": "made-up-0123456789"}})
	tm.config.Projects = map[string]runner.Project{"WEB": {Setup: []string{"sh", "-c", "echo x > built; echo x > lock"}}}
	key := tm.todo("Configure")
	tm.start()

	turn := coder.next("setup or a git filter changed built, lock.")
	turn.shell("echo KEY=$MODEL_KEY > .env; echo x > page")
	turn.finish("ask_create", args{"text": "Which port?"})
	assert.Contains(t, tm.heard("held back from the push (.env)").Data.Text, turn.Dir)
	tm.answer(tm.asked("Which port?"), "80")

	turn = coder.next("You are continuing")
	submission := args{"result": "Done.", "include": []string{"lock"}}
	for range 2 {
		assert.Contains(t, turn.refused("task_submit", submission), "configuration is in .env")
	}
	turn.shell("echo PORT=80 > .env")
	turn.finish("task_submit", submission)
	tm.WaitStatus(key, "done")
	assert.Equal(t, ".env\nREADME.md\nlock\npage", git(t, tm.remote, "ls-tree", "--name-only", "main"))
	assert.NotContains(t, git(t, tm.remote, "cat-file", "--batch-all-objects", "--batch"), "made-up")
	tm.eventually("the checkout goes", func() bool { return len(tm.checkouts()) == 0 })
}

func TestMissingSubmoduleIsNamedToEveryone(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	clone, library := t.TempDir(), filepath.Join(t.TempDir(), "lib.git")
	git(t, "", "clone", "--quiet", "--bare", tm.remote, library)
	git(t, clone, "clone", "--quiet", tm.remote, ".")
	git(t, clone, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
	git(t, clone, "commit", "-m", "Use the library")
	git(t, clone, "push", "origin", "HEAD:main")
	require.NoError(t, os.Rename(library, library+".away"))

	var out bytes.Buffer
	require.Error(t, runner.Doctor(t.Context(), tm.config, &out))
	assert.Contains(t, out.String(), "FAIL  checkout of WEB with submodules (lib): The submodule lib could not be checked out")
	key := tm.todo("Greet")
	tm.start()
	turn := coder.next("The submodule lib could not be checked out")
	assert.Equal(t, key, tm.heard("The submodule lib could not be checked out").Task)
	turn.write("page", "x")
	turn.submit("Done.")
	tm.WaitStatus(key, "done")
	assert.Contains(t, git(t, tm.remote, "ls-tree", "main", "lib"), "160000")

	require.NoError(t, os.Rename(library+".away", library))
	require.NoError(t, runner.Doctor(t.Context(), tm.config, &out), out.String())
	assert.Contains(t, out.String(), "ok    checkout of WEB with submodules (lib)")
}
