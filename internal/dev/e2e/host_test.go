//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/sshtest"
	"uix.su/teamboard/internal/double/scripted"
)

// runShell is an agent that runs its argument, and submits the output.
func runShell(t *scripted.Turn) error {
	out, _ := t.Shell(t.Args[0])
	_, err := t.Call("task_submit", object{"result": out})
	return err
}

func TestE2ESandboxedAgentKeepsToItsCheckout(t *testing.T) {
	// Not under /tmp, which a sandbox hides whatever the runner says.
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	dir, err := os.MkdirTemp(cache, "teamboard-sandbox-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	for _, name := range []string{"public", "work/planted", ".ssh/planted"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(dir+"/"+name), 0o700))
		require.NoError(t, os.WriteFile(dir+"/"+name, []byte("text"), 0o600))
	}
	probe := `echo inside > inside.txt; cd ~; touch outside 2>/dev/null
		for f in public runner.toml coder.token work/planted .ssh/planted; do grep -qs . $f && echo "read $f"; done`

	b := newBoard(t, 0)
	task := b.finish(b.runner(dir, map[string]object{"coder": {"command": scripted.Command("shell", probe), "sandbox": true}}), "Look around")
	assert.Equal(t, "read public", strings.TrimSpace(task.Result))
	assert.NoFileExists(t, dir+"/outside")
	assert.Equal(t, "inside", b.repo.Git("show", "main:inside.txt"))
}

func TestE2EAgentWorksOnAnSSHHost(t *testing.T) {
	host, remote := sshtest.Start(t), t.TempDir()
	over := func(hostKey string) object {
		return object{"command": scripted.Command("shell", `echo "$SSH_CONNECTION" > remote.txt; pwd`), "ssh": object{
			"host": host.Host, "port": host.Port, "host_key": hostKey, "identity_file": host.IdentityFile, "work_dir": remote}}
	}
	b := newBoard(t, 0)
	_, wrongKey := sshtest.NewKey(t)
	b.runner(t.TempDir(), map[string]object{"misled": over(wrongKey)}).printed("Host key verification failed")

	task := b.finish(b.runner(t.TempDir(), map[string]object{"coder": over(host.HostKey)}), "Work far away")
	assert.Contains(t, task.Result, remote)
	assert.Contains(t, b.repo.Git("show", "main:remote.txt"), fmt.Sprint(" ", host.Port))
}
