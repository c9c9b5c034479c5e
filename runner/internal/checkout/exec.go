package checkout

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command is a program to run on the host that has the checkouts.
type Command struct {
	Args []string
	// Dir confines the command as the agent of that directory is confined.
	// It is empty for the runner's own housekeeping.
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exec runs a command, and fails unless it exits with 0.
type Exec func(context.Context, Command) error

// Local runs commands on this host, unconfined, with env as their whole environment.
func Local(env []string) Exec {
	return func(ctx context.Context, command Command) error {
		cmd := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
		cmd.Dir, cmd.Env = command.Dir, slices.Concat(env, command.Env)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
		// With no terminal ssh cannot stop to ask, and SIGTERM lets git remove its lock files.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
		cmd.WaitDelay = 10 * time.Second
		return cmd.Run()
	}
}

// output runs a command and returns what it printed, or an error with its complaint.
func (e Exec) output(ctx context.Context, name string, command Command) (string, error) {
	stdout, stderr := &head{limit: 16 << 20}, &head{limit: 4 << 10}
	if command.Stdout == nil {
		command.Stdout = stdout
	}
	command.Stderr = stderr
	if err := e(ctx, command); err != nil {
		if complaint := strings.TrimSpace(stderr.String()); complaint != "" {
			return "", fmt.Errorf("%s: %s (%w)", name, complaint, err)
		}
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// head keeps the start of an output whose size the agent decides.
type head struct {
	strings.Builder
	limit int
}

func (h *head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), max(h.limit-h.Len(), 0))])
	return len(p), nil
}
