package backup_test

import (
	"archive/zip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/server/internal/backup"
)

func TestAHugeManifestIsRefusedBeforeItIsDecoded(t *testing.T) {
	for want, manifest := range map[string]string{
		"is larger than 32 MiB":      strings.Repeat(" ", 33<<20),
		"has more than 500000 items": `{"tables":[` + strings.Repeat("{},", 600_000) + "{}]}",
	} {
		file, err := os.Create(filepath.Join(t.TempDir(), "backup.zip"))
		require.NoError(t, err)
		archive := zip.NewWriter(file)
		entry, err := archive.Create("manifest.json")
		require.NoError(t, err)
		_, err = io.WriteString(entry, manifest)
		require.NoError(t, errors.Join(err, archive.Close(), file.Close()))

		alloctest.AtMost(t, 8, func() { _, err = backup.Open(file.Name()) })
		require.ErrorContains(t, err, want)
	}
}
