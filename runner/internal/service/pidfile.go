package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"uix.su/teamboard/internal/words"
)

// Hold writes this process's id to a file, and locks it until release is called or the process ends.
// The lock is of the kind whose holder the system names, so a file that a crash left behind misleads nobody.
// The holder must not open the file again, since closing it would drop the lock.
func Hold(path string) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		err = words.Error("install.running", "pid", Holder(path))
	}
	if err == nil {
		err = file.Truncate(0)
	}
	if err == nil {
		_, err = fmt.Fprintln(file, os.Getpid())
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() {
		_ = file.Truncate(0) // Only the lock counts.
		_ = file.Close()
	}, nil
}

// Holder returns the other process that holds the file, or 0.
func Holder(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock) != nil || lock.Type == syscall.F_UNLCK {
		return 0
	}
	return int(lock.Pid)
}

func stopHolder(ctx context.Context, path string) error {
	pid := Holder(path)
	if pid <= 0 {
		return nil
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil && !errors.Is(err, syscall.ESRCH) {
		return err
	}
	if !Await(ctx, stopTimeout, func() bool { return Holder(path) != pid }) {
		return words.Error("install.not_stopped", "pid", pid)
	}
	return nil
}
