package backup

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/migrations"
)

func FuzzAnArchiveIsRefusedOrLeadsToThisSchema(f *testing.F) {
	f.Add([]byte(`{"format":1,"schema":7,"tables":[{"name":"tasks","columns":["key"]}],"created":"2026-01-02T03:04:05Z"}`), uint16(0), byte(0))
	f.Add([]byte(`{"format":2,"schema":1e3}`), uint16(20), byte(0xff))
	all, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(f, err)
	path := filepath.Join(f.TempDir(), "backup.zip")
	f.Fuzz(func(t *testing.T, manifest []byte, at uint16, damage byte) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: manifestName})
		require.NoError(t, err)
		_, _ = entry.Write(manifest)
		require.NoError(t, archive.Close())
		file.Bytes()[int(at)%file.Len()] ^= damage
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))

		opened, err := Open(path)
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		defer opened.Close()
		require.True(t, opened.Format >= 1 && opened.Format <= format, "format %d", opened.Format)
		require.NotEmpty(t, opened.upTo)
		require.Len(t, append(opened.upTo, opened.since...), len(all))
	})
}
