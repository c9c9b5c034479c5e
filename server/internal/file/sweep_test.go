package file_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func TestContentThatACrashLeftWithNoRowIsDeleted(t *testing.T) {
	s := docs(t)
	stored := func(file api.File) bool {
		_, err := os.Stat(filepath.Join(s.Config.DataDir, "files", file.SHA256[:2], file.SHA256))
		return err == nil
	}
	kept := put(t, s.Owner, "kept", "kept", client.UploadOptions{})
	orphan := put(t, s.Owner, "orphan", "orphan", client.UploadOptions{Attachment: true})
	require.True(t, stored(orphan))
	s.Stop()
	s.Exec("delete from files where path = 'orphan'")
	s.Exec("update file_uploads set at = at - interval '2 days'")
	s.Restart()
	require.Eventually(t, func() bool { return !stored(orphan) }, st.Patience, 50*time.Millisecond)
	require.True(t, stored(kept))
}
