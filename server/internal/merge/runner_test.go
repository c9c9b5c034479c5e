//go:build e2e

package merge_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

const lineComment = "Поздоровайтесь по-русски"

func init() {
	scripted.Main(map[string]scripted.Script{"painter": paint, "lingerer": linger, "mender": mend, "greeter": func(turn *scripted.Turn) error {
		greeting := "hello\n"
		if strings.Contains(turn.Prompt, lineComment) && strings.Contains(turn.Prompt, "greeting.txt") {
			greeting = "привет\n"
		}
		if err := turn.Write("greeting.txt", greeting); err != nil {
			return err
		}
		_, err := turn.Call("task_submit", map[string]any{"result": "Wrote the greeting"})
		return err
	}})
}

// startCoder runs the built runner, with one of the scripts as the agent coder. settings are further top-level lines of its configuration.
func (g *giteaTeam) startCoder(gitToken, settings, script string, args ...string) (workDir string, kill func()) {
	workDir, config := g.t.TempDir(), filepath.Join(g.t.TempDir(), "runner.toml")
	command, _ := json.Marshal(scripted.Command(script, args...))
	require.NoError(g.t, os.WriteFile(config, fmt.Appendf(nil, `url = %q
work_dir = %q
%s
[agents.coder]
token_env = "CODER_TOKEN"
git_token_env = "GITEA_TOKEN"
role = "coder"
command = %s
`, g.URL(), workDir, settings, command), 0o600))
	return workDir, startProgram(g.t, []string{"CODER_TOKEN=" + g.coder.Token, "GITEA_TOKEN=" + gitToken}, "teamboard-runner", "--config", config)
}

func TestE2EARunnerWithAnEmptyHomeIsReviewedInAPrivateRepository(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{CI: api.Set(true)})
	servertest.Do(t, g.Owner, api.RepoProtect, api.RepoProtectInput{Project: "WEB"})
	pusher := g.gitea.Account(t, "runner")
	g.repo.Admit(pusher, sdk.AccessModeWrite)
	workDir, kill := g.startCoder(pusher.Token, "", "greeter")

	key := g.Todo("WEB", "Greet", api.TaskFields{}).Key
	g.WaitStatus(key, api.StatusInReview)
	number := g.pull(key)
	first := g.Task(key).MR.Head
	g.repo.Review(g.repo.Person, number, sdk.CreatePullReviewOptions{State: sdk.ReviewStateRequestChanges, Body: "Almost",
		Comments: []sdk.CreatePullReviewComment{{Path: "greeting.txt", NewLineNum: 1, Body: lineComment}}})
	reworked := g.waitNewHead(key, first).MR.Head
	require.Equal(t, number, g.pull(key), "rework updates the same pull request")
	g.approveInGitea(key, g.repo.Person)
	g.repo.Status(reworked, "build", sdk.StatusSuccess)

	g.WaitStatus(key, api.StatusDone)
	require.True(t, g.repo.Pull(number).HasMerged)
	g.work.Start("main")
	require.Equal(t, "привет\n", g.work.Read("greeting.txt"))
	g.until("the merged branches go", func() bool { return len(g.work.Branches()) == 1 })
	kill()
	gittest.RequireAbsent(t, workDir, pusher.Token)
	g.requireTokenHidden()
}
