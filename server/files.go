package server

import (
	"cmp"
	"context"
	"path/filepath"

	"uix.su/teamboard/server/internal/exchange"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/search"
	"uix.su/teamboard/server/internal/workflow"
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

func (s *Server) wireFiles(ctx context.Context) error {
	blobs, err := s.config.openBlobs(ctx)
	if err != nil {
		return err
	}
	files := file.Register(s.pipeline, blobs, cmp.Or(s.config.MaxFileBytes, DefaultMaxFileBytes))
	s.reviews.Documents = files
	search.Register(s.pipeline, files)
	workflow.Register(s.pipeline, s.tasks)
	tasks := exchange.Rules{Pipeline: s.pipeline, Tasks: s.tasks}

	s.gateway.Route("PUT /api/v1/files/{project}/{path...}", files.Upload)
	s.gateway.Route("GET /api/v1/files/{project}/{path...}", files.Download)
	s.gateway.Route("GET /api/v1/attachments/{id}", files.Download)
	s.gateway.Route("POST /api/v1/import/{project}", tasks.Import)
	s.gateway.Route("GET /api/v1/export/{project}", tasks.Export)
	return nil
}
