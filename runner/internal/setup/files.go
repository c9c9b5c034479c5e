package setup

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"uix.su/teamboard/internal/words"
)

// File is a file as it was read, and as it is to be.
type File struct {
	Path     string
	Old, New []byte
	// Mode is for a new file. One that exists keeps its own, unless Mode is Private.
	Mode fs.FileMode
}

// Private is the mode of a file with a secret.
const Private fs.FileMode = 0o600

// Read takes a missing file for an empty one.
func Read(path string, mode fs.FileMode) (*File, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return &File{Path: path, Old: content, New: content, Mode: mode}, err
}

// Changed reports whether Save will write the file.
func (f *File) Changed() bool { return !bytes.Equal(f.Old, f.New) }

// Append adds lines after all that the file holds, so that nothing of the user's is rewritten.
func (f *File) Append(lines string) {
	if len(f.New) > 0 && !bytes.HasSuffix(f.New, []byte("\n")) {
		lines = "\n" + lines
	}
	f.New = append(bytes.Clone(f.New), lines...)
}

// Save writes the changed files in order, each whole or not at all. It writes none if one of them has changed since it was
// read. dir is locked meanwhile, against another install.
func Save(dir string, files ...*File) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	for _, f := range files {
		if now, err := Read(f.Path, f.Mode); err != nil || !bytes.Equal(now.Old, f.Old) {
			return cmp.Or(err, words.Error("install.changed", "path", f.Path))
		}
	}
	for _, f := range files {
		if f.Changed() {
			if err := f.write(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) write() error {
	path, mode := f.Path, f.Mode
	// A link, as into a repository of dotfiles, stays a link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && mode != Private {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	_, err = partial.Write(f.New)
	if err = cmp.Or(err, partial.Chmod(mode), partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return nil
}
