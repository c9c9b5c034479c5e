package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// lockAge is the age at which a lock file is taken for a killed git's.
const lockAge = time.Minute

func (r *repository) Fetch(ctx context.Context) (map[string]string, error) {
	select {
	case r.fetching <- struct{}{}:
		defer func() { <-r.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := r.create(ctx); err != nil {
		return nil, err
	}
	err := r.fetch(ctx)
	if err != nil && strings.Contains(err.Error(), ".lock") && r.removeStaleLocks() == nil {
		err = r.fetch(ctx)
	}
	if err != nil {
		if why := r.whyUnreadable(err); why.Key != "" {
			return nil, why
		}
		return nil, err
	}
	out, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		commit, branch, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[branch] = commit
	}
	return tips, nil
}

func (r *repository) create(ctx context.Context) error {
	if r.exists() {
		return nil
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	if err := r.removeStaleLocks(); err != nil {
		return err
	}
	_, err := r.git(ctx, "init", "--quiet", "--bare", "--template=")
	return err
}

// exists looks for the directory that git init makes last.
func (r *repository) exists() bool {
	_, err := os.Stat(filepath.Join(r.dir, "objects", "info"))
	return err == nil
}

func (r *repository) fetch(ctx context.Context) error {
	_, err := r.git(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--update-shallow", "--", r.url, "+refs/heads/*:refs/heads/*")
	return err
}

func (r *repository) removeStaleLocks() error {
	return filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".lock") {
			return err
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < lockAge {
			return err
		}
		return os.Remove(path)
	})
}
