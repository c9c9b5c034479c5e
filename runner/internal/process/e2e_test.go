//go:build e2e

package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/sshtest"
	"uix.su/teamboard/runner/internal/sandbox"
)

func TestE2ESSHCarriesTextAsText(t *testing.T) {
	t.Parallel()
	host := SSH(sshtest.Start(t))
	dir := filepath.Join(t.TempDir(), "it's here")
	require.NoError(t, os.Mkdir(dir, 0o700))
	hostile, input := "a 'b' \"c\" $(touch x) `id` \\ \n$nl; я", strings.Repeat("\x00\xff\n", 100_000)
	var out, errs strings.Builder
	err := Run(t.Context(), Command{SSH: &host, Dir: dir, Env: []string{"SECRET=" + hostile},
		Args:  []string{"sh", "-c", `printf '%s|%s|%s|' "$PWD" "$SECRET" "$1"; cat; exit 5`, "sh", hostile},
		Stdin: strings.NewReader(input), Stdout: &out, Stderr: &errs})
	require.Equal(t, &ExitError{Code: 5}, err, errs.String())
	assert.True(t, out.String() == dir+"|"+hostile+"|"+hostile+"|"+input, "got %.200q", out.String())
	assert.NoFileExists(t, dir+"/x")
}

func TestE2ESSHRefusesAWrongHostKey(t *testing.T) {
	t.Parallel()
	host := SSH(sshtest.Start(t))
	_, host.HostKey = sshtest.NewKey(t)
	file := t.TempDir() + "/ran"
	var errs strings.Builder
	require.Error(t, Run(t.Context(), Command{SSH: &host, Args: []string{"touch", file}, Stderr: &errs}))
	assert.Contains(t, errs.String(), "Host key verification failed")
	assert.NoFileExists(t, file)
}

func TestE2ESSHLeavesNoProcess(t *testing.T) {
	t.Parallel()
	host := SSH(sshtest.Start(t))
	p, pid := startDaemon(t, Command{SSH: &host, Args: script("$0 daemon")})
	require.NoError(t, p.Wait())
	assert.False(t, alive(pid), "after an exit")

	p, pid = startDaemon(t, Command{SSH: &host, Args: script("$0 daemon; sleep 600")})
	p.Stop()
	assert.False(t, alive(pid), "after a stop")

	p, pid = startDaemon(t, Command{SSH: &host, Args: script("$0 daemon; sleep 600")})
	require.NoError(t, p.lifeline.Close()) // as when the runner is killed
	assert.Eventually(t, func() bool { return !alive(pid) }, time.Minute, 100*time.Millisecond, "after a lost connection")
}

func TestE2ESandboxHolds(t *testing.T) {
	require.NoError(t, sandbox.Check(t.Context()))
	// Not under /tmp, which is hidden whatever the policy says.
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(cache, 0o700))
	home, err := os.MkdirTemp(cache, "teamboard-sandbox-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	t.Setenv("HOME", home)
	secrets := []string{"runner.toml", ".ssh/id_ed25519", ".git-credentials", ".local/share/teamboard/db", "work/other/file"}
	for _, name := range append(secrets, "work/mine/file", "listed/file", "public") {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte("planted"), 0o600))
	}
	policy := &sandbox.Policy{Writable: []string{home + "/work/mine", home + "/listed"}, Hidden: []string{home + "/work", home + "/runner.toml"}}
	run := func(line string) string {
		var out strings.Builder
		_ = Run(t.Context(), Command{Args: []string{"sh", "-c", line}, Dir: home + "/work/mine", Sandbox: policy, Stdout: &out})
		return strings.TrimSpace(out.String())
	}

	for _, name := range []string{"work/mine/file", "listed/file", "public"} {
		assert.Equal(t, "planted", run("cat ~/"+name), name)
	}
	for _, name := range secrets {
		assert.Empty(t, run("cat ~/"+name), name)
	}
	assert.Equal(t, "ok", run("touch new ~/listed/new /tmp/new && echo ok"))
	assert.FileExists(t, home+"/work/mine/new")
	for _, name := range []string{"new", "work/new", ".ssh/new"} {
		assert.Equal(t, "refused", run("touch ~/"+name+" || echo refused"), name)
		assert.NoFileExists(t, filepath.Join(home, name))
	}
	assert.Equal(t, "0000000000000000", run("grep CapEff /proc/self/status | cut -f2"))
	assert.Equal(t, "bwrap", run("cat /proc/1/comm"), "the runner's process, with its environment, is out of sight")
}

func TestE2ESandboxRefusesWhereItCannotHold(t *testing.T) {
	file := t.TempDir() + "/ran"
	c := Command{Args: []string{"/usr/bin/touch", file}, Sandbox: &sandbox.Policy{Writable: []string{"/"}}}
	assert.ErrorContains(t, Run(t.Context(), c), "undo the sandbox")
	c.Sandbox, c.SSH = &sandbox.Policy{}, &SSH{}
	assert.ErrorContains(t, Run(t.Context(), c), "SSH host")
	c.SSH = nil
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, Run(t.Context(), c), "bubblewrap")
	assert.ErrorContains(t, sandbox.Check(t.Context()), "bubblewrap")
	assert.NoFileExists(t, file)
}
