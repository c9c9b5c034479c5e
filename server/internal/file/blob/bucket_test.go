//go:build e2e

package blob_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/file/blob/blobtest"
)

func TestE2EBucket(t *testing.T) {
	config := blob.Config{Dir: t.TempDir(), S3: blobtest.S3(t)}
	testStorage(t, config)

	config.S3.SecretKey = "wrong"
	_, err := blob.Open(t.Context(), config)
	require.ErrorContains(t, err, `file storage in bucket "files"`)
}
