package blob_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/file/blob"
)

func TestDisk(t *testing.T) { testStorage(t, blob.Config{Dir: t.TempDir()}) }

// testStorage is what every backend must do.
func testStorage(t *testing.T, config blob.Config) {
	ctx := t.Context()
	store, err := blob.Open(ctx, config)
	require.NoError(t, err)
	stored := func() (all []blob.Info) {
		require.NoError(t, store.Walk(ctx, func(info blob.Info) error { all = append(all, info); return nil }))
		return all
	}

	broken := errors.New("the connection broke")
	_, err = store.Put(ctx, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)))
	require.ErrorIs(t, err, broken)
	require.Empty(t, stored())

	// The largest size takes several parts in S3.
	for _, size := range []int{0, 1, 70_000, 17 << 20} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		want := blob.Info{SHA256: fmt.Sprintf("%x", sha256.Sum256(content)), Size: int64(size)}
		for range 2 {
			info, err := store.Put(ctx, bytes.NewReader(content))
			require.NoError(t, err)
			require.Equal(t, want, info)
		}
		require.Equal(t, []blob.Info{want}, stored(), "equal content is stored once")

		reader, err := store.Open(ctx, want.SHA256)
		require.NoError(t, err)
		for _, offset := range []int{0, size / 2} {
			_, err = reader.Seek(int64(offset), io.SeekStart)
			require.NoError(t, err)
			got, err := io.ReadAll(reader)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content[offset:], got), "size %d from %d", size, offset)
		}
		require.NoError(t, reader.Close())

		require.NoError(t, store.Delete(ctx, want.SHA256))
		require.NoError(t, store.Delete(ctx, want.SHA256))
		_, err = store.Open(ctx, want.SHA256)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}

	_, err = store.Open(ctx, "../spool")
	require.ErrorIs(t, err, fs.ErrNotExist)
	left, err := os.ReadDir(filepath.Join(config.Dir, "spool"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestClearSpoolSparesUploadsInProgress(t *testing.T) {
	store, err := blob.Open(t.Context(), blob.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	for _, test := range []struct {
		before time.Duration
		kept   bool
	}{{-time.Hour, true}, {time.Hour, false}} {
		upload, err := store.Spool(strings.NewReader("text"))
		require.NoError(t, err)
		require.NoError(t, store.ClearSpool(time.Now().Add(test.before)))
		require.Equal(t, test.kept, upload.Keep(t.Context()) == nil)
		upload.Discard()
	}
}

func TestBadS3AddressIsExplained(t *testing.T) {
	_, err := blob.Open(t.Context(), blob.Config{Dir: t.TempDir(), S3: blob.S3{URL: "localhost", Bucket: "files"}})
	require.ErrorContains(t, err, "must look like https://")
}
