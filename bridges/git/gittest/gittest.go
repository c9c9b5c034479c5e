// Package gittest works on real repositories as a person would, for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Dir is a repository on disk.
type Dir struct {
	Path string
	// URL is where Push and the other remote commands go.
	URL string
	// Env is added to git's environment.
	Env []string
	t   testing.TB
}

// Bare makes an empty bare repository.
func Bare(t testing.TB) *Dir {
	dir := &Dir{Path: t.TempDir(), t: t}
	dir.Git("init", "--bare", "--initial-branch=main")
	return dir
}

// Work makes an empty working copy whose remote is url.
func Work(t testing.TB, url string, env ...string) *Dir {
	dir := &Dir{Path: t.TempDir(), URL: url, Env: env, t: t}
	dir.Git("init", "--initial-branch=main")
	return dir
}

// Seeded makes a bare repository whose main has a README, and a working copy of it.
func Seeded(t testing.TB) (bare, work *Dir) {
	bare = Bare(t)
	work = Work(t, bare.Path)
	work.Commit(map[string]string{"README": "hello\n"})
	work.Push("main")
	return bare, work
}

// Git runs a command that must succeed, and returns its trimmed output.
func (d *Dir) Git(args ...string) string {
	d.t.Helper()
	out, err := d.Try(args...)
	require.NoError(d.t, err, "git %v: %s", args, out)
	return out
}

// Try runs a command that may fail.
func (d *Dir) Try(args ...string) (string, error) {
	// Maintenance would be one more process for each commit and fetch.
	cmd := exec.Command("git", append([]string{"-c", "user.name=Author", "-c", "user.email=author@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = d.Path
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}, d.Env...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Write writes files in the working copy.
func (d *Dir) Write(files map[string]string) {
	d.t.Helper()
	for name, content := range files {
		path := filepath.Join(d.Path, name)
		require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(d.t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// Read returns a file of the working copy.
func (d *Dir) Read(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.Path, name))
	require.NoError(d.t, err)
	return string(content)
}

// Commit writes and commits files, and returns the commit.
func (d *Dir) Commit(files map[string]string) string {
	d.t.Helper()
	d.Write(files)
	d.Git("add", "--all", "--force")
	d.Git("commit", "--allow-empty", "--message", "Change files")
	return d.Git("rev-parse", "HEAD")
}

// Push sets a branch of the remote to the current commit.
func (d *Dir) Push(branch string) {
	d.t.Helper()
	d.Git("push", "--force", d.URL, "HEAD:refs/heads/"+branch)
}

// Fetch brings the remote's branches, as origin/<branch>.
func (d *Dir) Fetch() {
	d.t.Helper()
	fetch := []string{"fetch", "--prune", "--no-recurse-submodules", d.URL, "+refs/heads/*:refs/remotes/origin/*"}
	out, err := d.Try(fetch...)
	// A branch that is deleted while the remote lists it shows as a commit of zeros.
	if err != nil && strings.Contains(out, "not our ref "+strings.Repeat("0", 40)) {
		out, err = d.Try(fetch...)
	}
	require.NoError(d.t, err, "git %v: %s", fetch, out)
}

// Start checks out the tip of a branch of the remote, and returns it.
func (d *Dir) Start(branch string) string {
	d.t.Helper()
	d.Fetch()
	d.Git("checkout", "--force", "--detach", "origin/"+branch)
	return d.Git("rev-parse", "HEAD")
}

// Branches returns the tips of the remote's branches.
func (d *Dir) Branches() map[string]string {
	d.t.Helper()
	tips := map[string]string{}
	for line := range strings.Lines(d.Git("ls-remote", "--heads", d.URL)) {
		commit, branch, _ := strings.Cut(strings.TrimSpace(line), "\trefs/heads/")
		tips[branch] = commit
	}
	return tips
}

// RequireAbsent fails if a file under dir holds a secret.
func RequireAbsent(t testing.TB, dir, secret string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		require.False(t, strings.Contains(string(content), secret), "%s holds a secret", path)
		return err
	}))
}
