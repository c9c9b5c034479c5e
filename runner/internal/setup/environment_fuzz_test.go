package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzASavedVariableIsReadBackByTheShell(f *testing.F) {
	f.Add("sk-it's a $ecret `key`\n", "~/a:~b")
	f.Add("ssh -o Port=22 FIRST=other", "ключ\\")
	dir := f.TempDir()
	layout := Layout{Env: filepath.Join(dir, "runner.env")}
	f.Fuzz(func(t *testing.T, first, second string) {
		if strings.Contains(first+second, "\x00") { // no environment holds it
			return
		}
		written := &Environment{File: &File{}, saved: map[string]string{}}
		require.NoError(t, written.Replace("FIRST", first))
		require.NoError(t, written.Replace("SECOND", second))
		require.NoError(t, os.WriteFile(layout.Env, written.New, 0o600))

		read, err := ReadEnvironment(t.Context(), layout)
		require.NoError(t, err)
		require.Equal(t, []string{first, second}, []string{read.Get("FIRST"), read.Get("SECOND")})
	})
}
