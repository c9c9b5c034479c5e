package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git"
)

func TestPruneFinishesARemovalThatWasCutShort(t *testing.T) {
	dir := t.TempDir()
	a, b := strings.Repeat("a", 24), strings.Repeat("b", 24)
	for _, name := range []string{a + ".git", a + ".git.discarded-X", b + ".git.discarded-X", "other"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, name, "objects"), 0o700))
	}
	require.NoError(t, git.New(dir).Prune(nil, time.Now()))
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.Equal(t, []string{filepath.Join(dir, "other")}, left)
}
