package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// lockDirectory claims dir for this process. The system frees the claim when the process ends.
func lockDirectory(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := tryLock(filepath.Join(dir, "owner.lock"))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%w: another teamboard runs in %s; stop it, or choose another directory with --data", ErrInUse, dir)
	}
	return lock, err
}

// awaitPredecessor returns a lock that every PostgreSQL process inherits, so
// holding it proves that none is left from a server that was killed. A process
// id could not prove that: ids are reused, above all in containers.
func (c *Cluster) awaitPredecessor(ctx context.Context, log *slog.Logger) (*os.File, error) {
	pidFile := filepath.Join(c.dataDir(), "postmaster.pid")
	deadline := time.Now().Add(stopTimeout)
	for first := true; ; first = false {
		alive, err := tryLock(filepath.Join(c.dir, "processes.lock"))
		if err == nil {
			if err := clearPidFile(pidFile); err != nil {
				return nil, errors.Join(err, alive.Close())
			}
			return alive, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
		if first {
			log.Info("waiting for the previous PostgreSQL to stop")
			if pid := answeringPid(pidFile); pid > 0 {
				_ = syscall.Kill(pid, syscall.SIGINT) // It may be stopping already.
			}
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w: PostgreSQL processes of an earlier start still run in %s; end them and start again", ErrInUse, c.dir)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// clearPidFile removes what a crash left, unless a PostgreSQL that somebody
// started by hand owns it. One that listens on no socket is judged by PostgreSQL itself.
func clearPidFile(path string) error {
	if pid := answeringPid(path); pid > 0 {
		return fmt.Errorf("%w: PostgreSQL (process %d) was started by hand on %s; stop it first", ErrInUse, pid, filepath.Dir(path))
	}
	if _, socket := readPidFile(path); socket == "" {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// answeringPid returns the process named in a postmaster.pid if its socket answers, else 0.
func answeringPid(path string) int {
	if pid, socket := readPidFile(path); socket != "" && answers(socket) {
		return pid
	}
	return 0
}

// readPidFile reads lines 1, 4 and 5 of a postmaster.pid: the process, the port and the socket's directory.
func readPidFile(path string) (pid int, socket string) {
	text, _ := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	if len(lines) < 5 || lines[4] == "" {
		return 0, ""
	}
	pid, _ = strconv.Atoi(lines[0])
	return pid, filepath.Join(lines[4], ".s.PGSQL."+lines[3])
}

func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
