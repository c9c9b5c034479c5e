//go:build e2e

package backup_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/file/blob/blobtest"
	"uix.su/teamboard/server/servertest"
)

func TestE2EABoardMovesToABucketAndBack(t *testing.T) {
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	upload(t, s, "first.md", "From the disk")
	path, _ := save(t, s.Config)

	inBucket := revive(t, path, new(blobtest.S3(t)))
	require.Equal(t, "From the disk", download(t, inBucket, "first.md"))
	upload(t, inBucket, "second.md", "From the bucket")
	elsewhere := inBucket.Config
	elsewhere.DataDir = t.TempDir()
	path, summary := save(t, elsewhere)
	require.Equal(t, 2, summary.Files)

	require.Equal(t, "From the bucket", download(t, revive(t, path, nil), "second.md"))
}
