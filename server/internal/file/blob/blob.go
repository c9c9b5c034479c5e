// Package blob stores content under its SHA-256, on disk or in an S3 bucket.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// Config says where content lives. Dir is always needed: uploads are spooled there.
type Config struct {
	Dir string
	S3  S3
}

// Info identifies stored content.
type Info struct {
	SHA256 string
	Size   int64
}

// Store is content-addressed storage. Absent content is fs.ErrNotExist.
type Store struct {
	spool   string
	backend backend
}

type backend interface {
	put(ctx context.Context, spooled *os.File, info Info) error
	open(ctx context.Context, sum string) (io.ReadSeekCloser, error)
	remove(ctx context.Context, sum string) error
	walk(ctx context.Context, visit func(Info) error) error
}

var sumPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Open prepares the store: the bucket if config names one, else the directory.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Dir == "" {
		return nil, errors.New("file storage needs a directory")
	}
	store := &Store{spool: filepath.Join(config.Dir, "spool"), backend: disk(config.Dir)}
	if err := os.MkdirAll(store.spool, 0o700); err != nil {
		return nil, fmt.Errorf("file storage: %w", err)
	}
	if config.S3 != (S3{}) {
		remote, err := openBucket(ctx, config.S3)
		if err != nil {
			return nil, fmt.Errorf("file storage in bucket %q: %w", config.S3.Bucket, err)
		}
		store.backend = remote
	}
	return store, nil
}

// Put stores all that r gives. If r fails, nothing is stored.
func (s *Store) Put(ctx context.Context, r io.Reader) (Info, error) {
	upload, err := s.Spool(r)
	if err != nil {
		return Info{}, err
	}
	defer upload.Discard()
	return upload.Info, upload.Keep(ctx)
}

// Upload is content that is read and hashed, but not stored until Keep.
type Upload struct {
	Info
	file    *os.File
	backend backend
	kept    bool
}

// Spool reads r to a temporary file, since content's name is known only at its end.
// The caller must Discard the upload, kept or not.
func (s *Store) Spool(r io.Reader) (*Upload, error) {
	file, err := os.CreateTemp(s.spool, "upload-")
	if err != nil {
		return nil, err
	}
	upload := &Upload{file: file, backend: s.backend}
	hash := sha256.New()
	if upload.Size, err = io.Copy(io.MultiWriter(file, hash), r); err != nil {
		upload.Discard()
		return nil, err
	}
	upload.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return upload, nil
}

// Content reads the upload from its beginning.
func (u *Upload) Content() io.Reader { return io.NewSectionReader(u.file, 0, u.Size) }

// Keep stores the upload durably, unless it already has.
func (u *Upload) Keep(ctx context.Context) (err error) {
	if !u.kept {
		err = u.backend.put(ctx, u.file, u.Info)
		u.kept = err == nil
	}
	return err
}

// Discard removes the temporary file. What it fails to remove, ClearSpool does.
func (u *Upload) Discard() {
	_ = u.file.Close()
	_ = os.Remove(u.file.Name())
}

// ClearSpool removes what a crash left of uploads that were last written before a time.
func (s *Store) ClearSpool(before time.Time) error {
	entries, err := os.ReadDir(s.spool)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.spool, entry.Name())))
		}
	}
	return err
}

// Open reads content.
func (s *Store) Open(ctx context.Context, sum string) (io.ReadSeekCloser, error) {
	if !sumPattern.MatchString(sum) {
		return nil, fmt.Errorf("content %q: %w", sum, fs.ErrNotExist)
	}
	return s.backend.open(ctx, sum)
}

// Delete removes content, if it is there.
func (s *Store) Delete(ctx context.Context, sum string) error {
	if !sumPattern.MatchString(sum) {
		return nil
	}
	return s.backend.remove(ctx, sum)
}

// Walk visits all stored content, and stops at visit's first error.
func (s *Store) Walk(ctx context.Context, visit func(Info) error) error {
	return s.backend.walk(ctx, func(info Info) error {
		if !sumPattern.MatchString(info.SHA256) {
			return nil
		}
		return visit(info)
	})
}
