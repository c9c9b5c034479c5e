package access

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADeepPathCostsOneLookForEachNameAtMost(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(dir+"/a", 0o700))
	require.NoError(t, os.Symlink(".", dir+"/self"))
	const depth = 5000
	for step, want := range map[string]struct {
		reached string
		looks   int
	}{
		"/new":    {dir + strings.Repeat("/new", depth), 1},
		"/new/..": {dir, depth},
		"/a/..":   {dir, 2 * depth},
		"/self":   {anywhere, maxLinks + 1},
	} {
		looks, longest := -strings.Count(dir, "/"), 0
		reached := walk(dir+strings.Repeat(step, depth), func(path string) (fs.FileInfo, error) {
			looks, longest = looks+1, max(longest, len(path))
			return os.Lstat(path)
		})
		assert.Equal(t, want.reached, reached, step)
		assert.Equal(t, want.looks, looks, step)
		assert.LessOrEqual(t, longest, len(dir+step), step)
	}
}

func TestALinkIsFollowedWhereverItStandsInAPath(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.MkdirAll(dir+"/.git/hooks", 0o700))
	for name, target := range map[string]string{"link": elsewhere, "dangling": elsewhere + "/absent", "hooks": ".git/hooks", "self": "."} {
		require.NoError(t, os.Symlink(target, dir+"/"+name))
	}
	for path, want := range map[string]Decision{
		"new/../file": Allow, "self/self/new/": Allow, "link/../" + filepath.Base(dir) + "/file": Allow,
		"new/../link/file": Ask, "dangling/": Ask, "dangling" + dir + "/file": Ask, "hooks/pre-push": Ask, strings.Repeat("n", 5000): Ask,
	} {
		assert.Equal(t, want, Policy{Mode: ReadWrite, Dir: dir}.Decide(Request{Kind: KindEdit, Paths: []string{path}}), "%.100s", path)
	}
	lost := Policy{Mode: ReadWrite, Dir: dir, Temp: dir + "/dangling"}
	assert.Equal(t, Ask, lost.Decide(Request{Kind: KindEdit, Paths: []string{elsewhere + "/file"}}))
}
