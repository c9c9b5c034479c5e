//go:build e2e

package doctor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/file/blob/blobtest"
	st "uix.su/teamboard/server/servertest"
)

func TestE2EABucketIsTriedAndNeverMade(t *testing.T) {
	s3 := blobtest.S3(t)
	s := st.New(t, func(c *server.Config) { c.S3 = s3 })
	s.Project("WEB", api.ProjectFields{})
	_, err := s.Owner.Upload(t.Context(), "WEB", "plan.md", strings.NewReader("A plan."), client.UploadOptions{})
	require.NoError(t, err)
	config := s.Config
	examine(t, config, plain, "ok    writing to the bucket", "files are there (1 tried)")

	config.S3.Bucket = "mistyped"
	for range 2 {
		examine(t, config, plain, "the bucket mistyped does not exist", "FAIL  1 of the 1")
	}
	config.S3.Bucket, config.S3.SecretKey = s3.Bucket, "a-wrong-secret-key"
	assert.NotContains(t, examine(t, config, plain, "FAIL  writing to the bucket"), "a-wrong-secret-key")
}
