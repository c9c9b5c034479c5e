package server

import (
	"context"
	"path/filepath"

	"uix.su/teamboard/server/internal/file/blob"
)

// DefaultMaxFileBytes is the largest upload, unless Config says otherwise.
const DefaultMaxFileBytes = 2 << 30

// S3 names a bucket of any S3-compatible service.
type S3 = blob.S3

// FilesConfig says where files are kept.
type FilesConfig struct {
	// S3, if set, holds the files in place of the data directory.
	S3           S3
	MaxFileBytes int64
}

func (c Config) openBlobs(ctx context.Context) (*blob.Store, error) {
	return blob.Open(ctx, blob.Config{Dir: filepath.Join(c.DataDir, "files"), S3: c.S3})
}

func (s *Server) wireFiles(context.Context) error { return nil }
