package host

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/process"
)

// OpenStore prepares a member's directory on the host.
func (h Host) OpenStore(ctx context.Context, member string) (*checkout.Store, error) {
	token, err := h.GitToken()
	if err != nil {
		return nil, err
	}
	if !filepath.IsLocal(member) {
		return nil, words.Error("runner.bad_directory", "name", member)
	}
	root := filepath.Join(h.WorkDir, member)
	store := &checkout.Store{Exec: h.GitExec(), State: filepath.Join(root, "state"), Member: member, Token: token, Secrets: h.Secrets}
	if err := os.MkdirAll(store.State, 0o700); err != nil {
		return nil, err
	}
	if h.SSH != nil {
		root = path.Join(strings.TrimPrefix(h.RemoteWorkDir, "~/"), member)
	}
	return store, store.Place(ctx, root)
}

// GitExec runs the runner's own git commands on the host.
func (h Host) GitExec() checkout.Exec {
	if h.Sandbox != nil || h.SSH != nil {
		return h.Exec
	}
	// With no confinement to apply, a supervisor would only double the cost of each step of git.
	return checkout.Local(process.Environment([]string{"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR"}, h.Env))
}

var errRunning = errors.New("a runner is already working as this member in this work_dir")

// LockStore keeps other processes out of the checkouts, until unlock is called or this process ends.
func LockStore(store *checkout.Store) (unlock func(), err error) {
	file, err := os.OpenFile(filepath.Join(store.State, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() } // nothing was written
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return unlock, nil
	}
	unlock()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errRunning
	}
	return nil, err
}
