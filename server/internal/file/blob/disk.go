package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// disk keeps content in a directory, in folders named by the hash's first byte.
type disk string

func (d disk) path(sum string) string { return filepath.Join(string(d), sum[:2], sum) }

func (d disk) put(_ context.Context, spooled *os.File, info Info) error {
	path := d.path(info.SHA256)
	if err := errors.Join(spooled.Sync(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	if err := os.Rename(spooled.Name(), path); err != nil {
		return err
	}
	// The database is about to name this content, so its name must outlast a power cut too.
	return errors.Join(syncDir(filepath.Dir(path)), syncDir(string(d)))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (d disk) open(_ context.Context, sum string) (io.ReadSeekCloser, error) {
	return os.Open(d.path(sum))
}

func (d disk) remove(_ context.Context, sum string) error { return os.RemoveAll(d.path(sum)) }

func (d disk) walk(ctx context.Context, visit func(Info) error) error {
	return filepath.WalkDir(string(d), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, ctx.Err())
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return visit(Info{SHA256: entry.Name(), Size: info.Size()})
	})
}
