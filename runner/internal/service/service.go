// Package service keeps a runner going: under systemd, under launchd, or else merely in the background.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Mark is in every file that install may write again. A file without it is the user's own.
const Mark = "Written by teamboard-runner install"

// Service is one runner of one user. Paths are absolute.
type Service struct {
	// Name is teamboard-runner, with a suffix for any configuration but the usual one.
	Name string
	// Script is the shell script that sets the runner's environment and starts it.
	Script string
	// PIDFile is held by the runner while it runs; see Hold.
	PIDFile string
	// Home, ConfigHome and StateHome are the user's directories.
	Home, ConfigHome, StateHome string
}

// Manager is what starts a Service.
type Manager interface {
	// File returns the manager's description of the service, or no path if it needs none.
	File() (path, content string)
	// Start has the runner read its configuration: it starts it, or has it reload. With restart, a running one is replaced.
	Start(ctx context.Context, restart bool) error
	// GaveUp reports that the runner has exited since Start, so that waiting for it is of no use.
	GaveUp(ctx context.Context) bool
	// Log returns the end of the runner's log.
	Log(ctx context.Context) string
	// Advice says whether the runner outlives a reboot, and how to watch and stop it.
	Advice() string
}

// Choose returns the best manager that this user has.
func Choose(ctx context.Context, s Service) Manager {
	if runtime.GOOS == "darwin" {
		return newLaunchd(ctx, s)
	}
	manager, err := newSystemd(ctx, s)
	if err != nil {
		return &background{Service: s, why: whyNoSystemd(os.DirFS("/"), manager.uid, err)}
	}
	return manager
}

// stopTimeout leaves a runner the time to push its agents' work.
const stopTimeout = 2 * time.Minute

// output runs one of a manager's programs, whose own words are the error.
func output(ctx context.Context, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout+time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		err = fmt.Errorf("%s: %s", args[0], bytes.TrimSpace(failure.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}

// Await polls until a condition holds, and reports whether it did in time.
func Await(ctx context.Context, limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(100 * time.Millisecond):
		}
	}
	return true
}
