package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAVersionAndAPidFileAreReadAsPostgreSQLWroteThem(f *testing.F) {
	f.Add("", uint16(17), ".2 (Debian 17.2-1.pgdg120+1)", "/tmp/teamboard-socket-1", "ready   ")
	f.Add("warning: locale 5 is missing\n", uint16(18), "beta1", "/home/Анна К/socket ", "starting")
	f.Add("", uint16(9), ".6.24", "", "stopping")
	dir := f.TempDir()
	require.NoError(f, os.Mkdir(filepath.Join(dir, "data"), 0o700))
	f.Fuzz(func(t *testing.T, warning string, number uint16, suffix, folder, status string) {
		if !strings.Contains(warning, "(PostgreSQL)") {
			require.Zero(t, majorIn([]byte(warning)))
			require.Equal(t, int(number), majorIn(fmt.Appendf(nil, "%spostgres (PostgreSQL) %d%s\n", warning, number, strings.TrimLeft(suffix, "0123456789"))))
		}

		// makeSocketDir chooses no folder with a line break.
		if strings.Contains(folder+status, "\n") {
			return
		}
		path := filepath.Join(dir, "data", "postmaster.pid")
		lines := []string{fmt.Sprint(number), dir, "1700000000", "5432", folder, "", "  5432001  1", status}
		// PostgreSQL adds the lines as it starts.
		written := len(lines) - len(warning)%len(lines)
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines[:written], "\n")+"\n"), 0o600))
		pid, socket := readPidFile(path)
		if written < 5 || folder == "" {
			require.Equal(t, []any{0, ""}, []any{pid, socket})
		} else {
			require.Equal(t, []any{int(number), filepath.Join(folder, socketName)}, []any{pid, socket})
		}
		require.Equal(t, written < len(lines) || strings.TrimSpace(status) != "ready", isStarting(dir))
	})
}
