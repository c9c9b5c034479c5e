//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/dev/sshtest"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

// addSibling gives WEB the sibling LIB, whose README says hello, and returns its repository.
func (b *board) addSibling(t *testing.T) *gittest.Dir {
	library, _ := gittest.Seeded(t)
	servertest.Do(t, b, api.ProjectCreate, api.ProjectCreateInput{Key: "LIB", Name: "Library",
		ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: library.Path})}})
	servertest.Do(t, b, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Siblings: api.Set([]string{"LIB"})}})
	return library
}

func TestE2ECheckoutIsWholeInASandboxAndOnAnSSHHost(t *testing.T) {
	const look = `set -e; sed s/old/new/ old.psd > new.psd; echo $PORT > "$TMPDIR/port"; [ "$(cat "$TMPDIR/port")" -gt 1024 ]
		cat lib/README .teamboard/projects/LIB/README`
	for _, place := range []string{"sandbox", "ssh"} {
		t.Run(place, func(t *testing.T) {
			b := newBoard(t, 0)
			person := gittest.Work(t, b.repo.Path, "HOME="+t.TempDir())
			person.Git("lfs", "install")
			person.Git("remote", "add", "origin", b.repo.Path)
			person.Start("main")
			person.Git("lfs", "track", "*.psd")
			person.Git("-c", "protocol.file.allow=always", "submodule", "add", b.addSibling(t).Path, "lib")
			person.Commit(map[string]string{"old.psd": "old picture\n"})
			person.Git("push", "origin", "HEAD:main")

			agent := object{"sandbox": true, "command": scripted.Command("shell", look+"; ! chmod u+w .teamboard/projects/LIB/README 2>/dev/null || echo writable")}
			if place == "ssh" {
				host := sshtest.Start(t)
				agent = object{"command": scripted.Command("shell", look), "ssh": object{
					"host": host.Host, "port": host.Port, "host_key": host.HostKey, "identity_file": host.IdentityFile, "work_dir": t.TempDir()}}
			}
			task := b.finish(b.runner(t.TempDir(), map[string]object{"coder": agent}), "Paint")
			assert.Equal(t, "hello\nhello", strings.TrimSpace(task.Result))
			person.Start("main")
			assert.Equal(t, "new picture\n", person.Read("new.psd"))
		})
	}
}

func TestE2EReadOnlyOpenCodeReadsASibling(t *testing.T) {
	b := newBoard(t, 0)
	b.addSibling(t)
	env := mockmodel.Script(func(r mockmodel.Request) mockmodel.Reply {
		return r.Play(r.Call("read", object{"filePath": ".teamboard/projects/LIB/README"}), r.Call("task_submit", object{"result": "Read."}))
	}).Serve(t, "opencode").Env
	runner := b.runner(t.TempDir(), map[string]object{"coder": {"preset": "opencode", "env": env, "access": "read-only", "max_access": "read-only"}})
	b.finish(runner, "Read")
	b.until(runner, "the file in the transcript", func() bool {
		entries := servertest.Do(t, b, api.RunTranscript, api.RunTranscriptInput{Run: b.runs("")[0].ID}).Items
		return slices.ContainsFunc(entries, func(e api.Entry) bool { return e.Output == "hello" })
	})
}
