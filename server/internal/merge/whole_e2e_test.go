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
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

// paint is an agent that needs the whole checkout, and reports what it can see of credentials.
func paint(turn *scripted.Turn) error {
	out, err := turn.Shell(`sed s/old/new/ old.psd > new.psd && git -C lib checkout -q origin/main && git describe --abbrev=0 > version &&
		{ env; git config --local --includes --list; git -C lib config --local --includes --list; }`)
	if err == nil {
		_, err = turn.Call("task_submit", map[string]any{"result": out})
	}
	return err
}

func TestE2EAPrivateRepositoryWithLFSASubmoduleAndTagsMergesWhole(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"http", "ssh"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			g := newGiteaTeam(t, api.PolicyPatch{HumanApprovals: api.Set(0), Checks: api.Set([]string{"whole"})})
			library, pusher := g.repo.Another("lib"), g.gitea.Account(t, "runner")
			g.repo.Admit(pusher, sdk.AccessModeWrite)
			library.Admit(pusher, sdk.AccessModeRead)
			libraryURL := map[string]string{"http": "../lib.git", "ssh": library.SSHURL}[transport]

			person := gittest.Work(t, g.repo.SSHURL, "HOME="+t.TempDir(), "GIT_SSH_COMMAND="+g.gitea.SSHCommand(t, g.repo.Person))
			person.Git("remote", "add", "origin", g.repo.SSHURL)
			person.Git("lfs", "install")
			person.Start("main")
			person.Git("lfs", "track", "*.psd")
			person.Git("submodule", "add", libraryURL, "lib")
			person.Commit(files{"old.psd": "old picture\n"})
			person.Git("tag", "--annotate", "--message", "Release", "v1.0.0")
			person.Git("push", "--tags", "origin", "HEAD:main")
			upstream := library.Work()
			upstream.Start("main")
			upstream.Commit(files{"lib.c": "two\n"})
			upstream.Push("main")

			env, setting := []string{"GITEA_TOKEN=" + pusher.Token}, `git_token_env = "GITEA_TOKEN"`
			if transport == "ssh" {
				env, setting = []string{"GIT_SSH_COMMAND=" + g.gitea.SSHCommand(t, pusher)}, ""
				g.serveBuilt("GIT_SSH_COMMAND=" + g.gitea.SSHCommand(t, g.repo.Bot))
				servertest.Do(t, g.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB",
					ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: g.repo.SSHURL, Forge: api.ForgeGit})}})
			}
			workDir, config := t.TempDir(), filepath.Join(t.TempDir(), "runner.toml")
			command, _ := json.Marshal(scripted.Command("painter"))
			require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `url = %q
work_dir = %q
[commands.whole]
run = ["sh", "-ec", "grep 'new picture' new.psd; grep two lib/lib.c; git describe"]
[agents.painter]
token_env = "PAINTER_TOKEN"
command = %s
%s
`, g.URL(), workDir, command, setting), 0o600))
			painter := g.Member("painter", api.KindAgent, api.MemberFields{Runner: api.Set(true)})
			kill := startProgram(t, append(env, "PAINTER_TOKEN="+painter.Token), "teamboard-runner", "--config", config)

			key := g.Todo("WEB", "Paint", api.TaskFields{}).Key
			g.WaitStatus(key, api.StatusDone)
			kill()
			for _, credential := range []string{"[secret]", "GIT_SSH_COMMAND", "credential."} {
				assert.NotContains(t, g.Task(key).Result, credential)
			}
			gittest.RequireAbsent(t, workDir, pusher.Token)

			person.Git("clone", "--recursive", g.repo.SSHURL, "fresh")
			whole := person.Read("fresh/old.psd") + person.Read("fresh/new.psd") + person.Read("fresh/lib/lib.c") + person.Read("fresh/version")
			assert.Equal(t, []string{"old", "picture", "new", "picture", "two", "v1.0.0"}, strings.Fields(whole))
			assert.Contains(t, person.Git("-C", "fresh", "show", "HEAD:new.psd"), "oid sha256:")
			assert.Empty(t, person.Git("-C", "fresh", "status", "--short"))
		})
	}
}

func TestE2EPointersNeedTheirContentInGitea(t *testing.T) { pointersNeedTheirContent(t, onGitea) }

func TestE2ELinksNeedTheirCommitInGitea(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	library := g.repo.Another("lib")
	linksNeedTheirCommit(g.team, library.Work(), library.SSHURL)
}
