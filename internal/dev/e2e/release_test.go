//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/server/servertest"
)

// releaseCommit is the last release, whose data and runners must keep working.
const releaseCommit = "1939b1d"

func TestE2EReleasedRunnerWorksForThisServer(t *testing.T) {
	b := newBoard(t, 1)
	env := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		if r.Tool("task_review") != "" {
			return r.Play(r.Call("task_review", object{"verdict": "approve"}))
		}
		return r.Play(r.Write("hello.txt", greeting+"\n"), r.Call("task_submit", object{"result": "Added hello.txt."}))
	}).Serve(t, "opencode").Env
	runner := b.runnerFrom(released(t, "teamboard-runner"), t.TempDir(), map[string]object{
		"coder":    {"preset": "opencode", "env": env, "role": "coder"},
		"reviewer": {"preset": "opencode", "env": env, "role": "reviewer"},
	})

	task := b.finish(runner, "Add a greeting")
	assert.Equal(t, api.MRMerged, task.MR.State)
	assert.Equal(t, greeting, b.repo.Git("show", "main:hello.txt"))
	b.until(runner, "the cost of the work and of the review", func() bool {
		paid := 0
		for _, run := range b.runs(task.Key) {
			if run.Usage.CostUSD != nil && *run.Usage.CostUSD > 0 {
				paid++
			}
		}
		return paid == 2
	})
}

func TestE2EReleasedRunnerPassesOnACorrection(t *testing.T) {
	b := newBoard(t, 0)
	key := servertest.Do(t, b, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Clean up", Status: api.StatusTodo}).Key
	said := servertest.Do(t, b, api.ChatSend, api.ChatSendInput{Task: key, Text: "Drop PROD."})
	edit := sync.OnceFunc(func() {
		_, err := api.ChatEdit.Call(t.Context(), b, api.ChatEditInput{Seq: said.Seq, Text: "Drop STAGING."})
		assert.NoError(t, err)
	})
	corrected := regexp.MustCompile(`(?s)Correction: .*Drop STAGING`)
	env := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		edit() // The model has its prompt by now.
		if len(r.Results) == 1 && corrected.MatchString(r.Results[0]) {
			return r.Call("task_submit", object{"result": "Dropped STAGING."})
		}
		return r.Play(r.Call("task_submit", object{"result": "Dropped PROD."}))
	}).Serve(t, "opencode").Env
	runner := b.runnerFrom(released(t, "teamboard-runner"), t.TempDir(), map[string]object{"coder": {"preset": "opencode", "env": env, "role": "coder"}})
	assert.Equal(t, "Dropped STAGING.", b.done(runner, key).Result)
}

// released returns the path of one of the release's programs, which it builds the first time.
func released(t *testing.T, name string) string {
	programs := filepath.Join(mockmodel.Cache(), "release-"+releaseCommit+"-bin")
	path := filepath.Join(programs, name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	source := t.TempDir()
	archive := exec.Command("git", "archive", "--output", source+"/release.tar", releaseCommit)
	archive.Dir = "../../.."
	out, err := archive.CombinedOutput()
	require.NoError(t, err, "the upgrade tests build the release from commit %s, which this clone lacks; `git fetch --unshallow` brings it\n%s", releaseCommit, out)

	// Built beside their place and renamed, so that an interrupted build leaves no half of a program there.
	require.NoError(t, os.MkdirAll(programs, 0o755))
	fresh, err := os.MkdirTemp(programs, "building-")
	require.NoError(t, err)
	defer func() { _ = os.RemoveAll(fresh) }()
	execute(t, source, "tar", "-xf", "release.tar")
	execute(t, source, "go", "build", "-buildvcs=false", "-o", fresh+"/", "./cmd/teamboard", "./cmd/teamboard-runner")
	for _, program := range []string{"teamboard", "teamboard-runner"} {
		require.NoError(t, os.Rename(filepath.Join(fresh, program), filepath.Join(programs, program)))
	}
	return path
}

// execute runs a command that must succeed.
func execute(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%v\n%s", args, out)
}
