//go:build e2e && linux

package faults

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
)

func TestE2EAFullDiskGivesAClearErrorAndNoDamage(t *testing.T) {
	ctx, disk, pidFile := t.Context(), publicDir(t), filepath.Join(t.TempDir(), "pid")
	// The server and its PostgreSQL get a small disk that only they see.
	server, err := rig.Serve(ctx, serverLog(t), []string{
		"bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--size", "200000000", "--tmpfs", disk,
		"sh", "-c", `echo $$ > "$0" && exec "$@"`, pidFile, build(t),
	}, "--data", filepath.Join(disk, "data"))
	require.NoError(t, err)
	t.Cleanup(func() { server.End(syscall.SIGTERM) })
	owner := client.New(server.URL(), rig.OwnerToken)
	_, err = api.ProjectCreate.Call(ctx, owner, api.ProjectCreateInput{Key: "WEB", Name: "Web"})
	require.NoError(t, err)

	pid, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	ballast, err := os.Create(filepath.Join("/proc", strings.TrimSpace(string(pid)), "root", disk, "ballast"))
	require.NoError(t, err)
	_, err = io.Copy(ballast, rand.Reader)
	require.ErrorIs(t, err, syscall.ENOSPC)

	create := func() error {
		var text strings.Builder
		for range 2000 {
			text.WriteString(rand.Text())
		}
		_, err := api.TaskCreate.Call(ctx, owner, api.TaskCreateInput{Project: "WEB", Title: "Long", TaskFields: api.TaskFields{Description: api.Set(text.String())}})
		return err
	}
	upload := func() error {
		_, err := owner.Upload(ctx, "WEB", "big.bin", io.LimitReader(rand.Reader, 1<<20), client.UploadOptions{})
		return err
	}
	for _, err := range []error{upload(), create()} {
		require.Equal(t, api.CodeUnavailable, api.CodeOf(err), err)
		require.ErrorContains(t, err, "full, so nothing was changed")
	}

	require.NoError(t, ballast.Truncate(0))
	require.NoError(t, ballast.Close())
	require.NoError(t, upload())
	require.NoError(t, create())
	tasks, err := api.TaskList.Call(ctx, owner, api.TaskListInput{})
	require.NoError(t, err)
	require.Len(t, tasks.Items, 1)
	files, err := api.FileList.Call(ctx, owner, api.FileListInput{Project: "WEB"})
	require.NoError(t, err)
	require.Len(t, files.Items, 1)
	require.Equal(t, 1, files.Items[0].Version)
}
