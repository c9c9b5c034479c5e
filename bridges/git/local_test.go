package git

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Root may write anywhere, so the system's answers are given here. The test of the Debian packages gets real ones.
func TestARepositoryThatCannotBeWrittenSaysWhy(t *testing.T) {
	t.Parallel()
	repo := filepath.Join(t.TempDir(), "[web].git")
	require.NoError(t, os.MkdirAll(repo+"/objects/4b", 0o755))
	why := func(folder string, refusal error) string {
		says := unwritable(repo, repo, func(dir string) error { return map[string]error{repo + folder: refusal}[dir] })
		if says.Key == "" {
			return ""
		}
		return says.String()
	}
	assert.Contains(t, why("", unix.EROFS), "ReadWritePaths="+repo)
	assert.Contains(t, why("/objects/4b", unix.EACCES), "may not write in "+repo+"/objects/4b")
	assert.Empty(t, why("/refs/heads/teamboard", unix.ENOENT))
}

func TestARepositoryThatCannotBeSeenSaysWhy(t *testing.T) {
	absent := New(t.TempDir())
	repo, err := absent.Open(filepath.Join(t.TempDir(), "web.git"))
	require.NoError(t, err)
	t.Setenv("INVOCATION_ID", "")
	assert.Contains(t, repo.Check(t.Context(), "").Missing[0].Text, "There is no repository at this URL")

	t.Setenv("INVOCATION_ID", "a service")
	assert.Contains(t, repo.Check(t.Context(), "").Missing[0].Text, "ReadWritePaths=")
	_, err = repo.Fetch(t.Context())
	assert.ErrorContains(t, err, "ReadWritePaths=")

	foreign := &repository{remote: Remote{Path: t.TempDir()}}
	assert.Contains(t, foreign.whyUnreadable(errors.New("fatal: detected dubious ownership in repository")).String(), "safe.directory")
}
