//go:build e2e

package erase_test

import (
	"testing"

	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/file/blob/blobtest"
	tb "uix.su/teamboard/server/internal/testboard"
)

func TestE2EAPurgeFreesABucket(t *testing.T) {
	testWhatAPurgeCovers(t, tb.New(t, func(c *server.Config) { c.S3 = blobtest.S3(t) }))
}
