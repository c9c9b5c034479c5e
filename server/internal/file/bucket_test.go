//go:build e2e

package file_test

import (
	"testing"

	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/file/blob/blobtest"
)

func TestE2EFilesInABucket(t *testing.T) {
	testVersionsAndRanges(t, docs(t, func(c *server.Config) { c.S3 = blobtest.S3(t) }))
}
