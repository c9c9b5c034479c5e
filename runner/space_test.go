package runner_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestEachRunHasItsOwnPortAndTemporaryDirectory(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{Slots: 2})
	fixed := tm.hire("fixed", runner.Agent{Role: "architect", Access: "all", Env: map[string]string{"PORT": "3000"}})
	tm.config.Projects = map[string]runner.Project{"WEB": {Setup: []string{"sh", "-c", `echo $PORT > "$TMPDIR/port"`}}}
	tm.todo("One")
	tm.todo("Two")
	stop := tm.start()

	var temps []string
	for _, turn := range []*turn{coder.next("$PORT"), coder.next()} {
		port := turn.shell("echo $PORT")
		assert.Equal(t, port, turn.shell(`cat "$TMPDIR/port"`))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		temps = append(temps, turn.shell("echo $TMPDIR"))
	}
	assert.NotEqual(t, temps[0], temps[1])
	tm.Todo("WEB", "Three", api.TaskFields{Assignee: api.Set("fixed")})
	assert.Equal(t, "3000", fixed.next().shell("echo $PORT"))
	stop()
	assert.NoDirExists(t, temps[0])
	assert.NoDirExists(t, temps[1])
}

// project adds a project whose repository has one file.
func (tm *team) project(key, file string) (remote string) {
	other := *tm
	other.remote = filepath.Join(tm.t.TempDir(), "other.git")
	git(tm.t, "", "init", "--quiet", "--bare", "--initial-branch=main", other.remote)
	other.commit(file, "code of "+key)
	tm.Project(key, api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: other.remote})})
	return other.remote
}

func TestTeamRoomHasTheCodeOfTheProjectsThatTheAgentSees(t *testing.T) {
	tm := newTeam(t, unreviewed)
	tm.project("API", "api.go")
	tm.project("HIDDEN", "hidden.go")
	require.NoError(t, os.RemoveAll(tm.project("GONE", "gone.go")))
	tm.Project("DOCS", api.ProjectFields{})
	coder := tm.hire("coder", runner.Agent{}, api.MemberFields{Projects: api.Set([]string{"WEB", "API", "GONE", "DOCS"})})
	tm.say(api.ChatSendInput{Text: "@coder how do they fit together?"})
	tm.start()

	turn := coder.next("API in API/, WEB in WEB/.", "The code of GONE is not available")
	files, err := filepath.Glob(turn.Dir + "/*/[^.]*")
	require.NoError(t, err)
	assert.Equal(t, []string{turn.Dir + "/API/api.go", turn.Dir + "/WEB/README.md"}, files)
	turn.say("Well.")
	turn.end()
	tm.eventually("the code goes", func() bool { return len(tm.checkouts()) == 0 })
}

func TestRunsReadTheirProjectsSiblings(t *testing.T) {
	tm := newTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), Checks: api.Set([]string{"fits"})})
	moved := tm.project("API", "api.go")
	require.NoError(t, os.Rename(moved, moved+".moved"))
	tm.project("HIDDEN", "hidden.go")
	servertest.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Siblings: api.Set([]string{"api", "hidden"})}})
	coder := tm.hire("coder", runner.Agent{}, api.MemberFields{Projects: api.Set([]string{"WEB", "API"}), Runner: api.Set(true)})
	tm.config.Projects = map[string]runner.Project{"API": {RepoURL: moved + ".moved"}}
	tm.config.Commands = map[string]runner.Command{"fits": {Run: []string{"cmp", "client.go", ".teamboard/projects/API/api.go"}}}
	key := tm.todo("Call the API")
	tm.start()

	turn := coder.next("API in .teamboard/projects/API/.", "coder does not see that project")
	assert.Equal(t, "API", turn.shell("ls .teamboard/projects/"))
	assert.NotEmpty(t, turn.try(move{Verb: "write", Name: ".teamboard/projects/API/api.go", Text: "mine"}).Err)
	turn.shell("cat .teamboard/projects/API/api.go > client.go")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "code of API", tm.show("main", "client.go"))
	assert.Equal(t, "README.md\nclient.go", git(t, tm.remote, "ls-tree", "--name-only", "main"))
	tm.eventually("the code goes", func() bool { return len(tm.checkouts()) == 0 })
}
