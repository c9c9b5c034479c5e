package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"uix.su/teamboard/internal/words"
)

// whyUnreadable explains a failed fetch from this host's own disk, where git takes a folder that it may not enter for no repository.
// It returns no phrase if the disk is not the cause.
func (r *repository) whyUnreadable(cause error) (why words.Phrase) {
	if r.remote.Host != "" {
		return why
	}
	path := r.remote.Path
	err := unix.Access(path, unix.R_OK|unix.X_OK)
	// systemd sets the variable for a service. What its unit hides looks as if it were not there.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) && os.Getenv("INVOCATION_ID") != "" {
		return words.New("finding.unseen", "path", path)
	}
	if strings.Contains(cause.Error(), "dubious ownership") {
		return words.New("finding.other_owner", "path", path)
	}
	return why
}

// whyUnwritable explains why a push to this host's own disk would fail. It returns no phrase if it would not.
func (r *repository) whyUnwritable(ctx context.Context) (why words.Phrase) {
	if r.remote.Host != "" {
		return why
	}
	gitDir := r.remote.Path
	if work := r.workingCopy(ctx); work != nil {
		gitDir = work.gitDir
	}
	return unwritable(r.remote.Path, gitDir, func(dir string) error { return unix.Access(dir, unix.W_OK) })
}

// unwritable tries each folder in which a push makes files, since another user's pushes leave folders of their own there.
func unwritable(path, gitDir string, tryWrite func(dir string) error) (why words.Phrase) {
	objects, _ := fs.Glob(os.DirFS(gitDir), "objects/??") // The pattern is valid.
	for _, name := range append([]string{".", "objects", "refs/heads", "refs/heads/teamboard"}, objects...) {
		dir := filepath.Join(gitDir, name)
		switch err := tryWrite(dir); {
		case errors.Is(err, unix.EROFS):
			return words.New("finding.read_only_disk", "path", path)
		case errors.Is(err, fs.ErrPermission):
			return words.New("finding.not_writable", "folder", dir, "path", path)
		}
	}
	return why
}
