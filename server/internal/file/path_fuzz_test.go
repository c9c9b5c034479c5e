package file

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/api"
)

func FuzzAPathStaysInsideAndHasOneSpelling(f *testing.F) {
	for _, path := range []string{"notes/и\u0306од.md", "docs/", "a/../b", "/etc", `a\b`, "a//", ". /\u202e"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, given string) {
		path, folder, err := PathOrFolder(given)
		if err != nil {
			require.Equal(t, api.CodeInvalid, api.CodeOf(err))
			return
		}
		require.Equal(t, strings.HasSuffix(given, "/"), folder)
		require.True(t, fs.ValidPath(path) && filepath.IsLocal(path) && path != "." && !strings.ContainsAny(path, "\\\x00\n"), "%q", path)
		for _, spelling := range []string{path, norm.NFD.String(path)} {
			again, err := cleanPath("path", spelling)
			require.NoError(t, err)
			require.Equal(t, path, again)
		}
		for _, above := range folders(path) {
			_, err := cleanPath("path", above)
			require.True(t, err == nil && strings.HasPrefix(path, above+"/"))
		}
	})
}
