// Package process runs a command, here or on another host, with a minimal
// environment, and ends every one of its descendants when it is over.
package process

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/sandbox"
)

// Command describes a program to run.
type Command struct {
	Args []string
	Dir  string
	// Env holds NAME=value pairs, added to the host's minimal environment.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// SSH runs the command on another host, where Dir then lies.
	SSH *SSH
	// Forwards make ports of this host reachable from the SSH host.
	Forwards []Forward
	// Sandbox confines the command.
	Sandbox *sandbox.Policy
}

// ExitError is a command's failure. Death by a signal is 128 plus its number.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return e.phrase().String() }

// Wording lets people read it in their language.
func (e *ExitError) Wording() api.Wording { return e.phrase().Wording() }

func (e *ExitError) phrase() words.Phrase { return words.New("runner.exit_status", "code", e.Code) }

// Process is a command that has started.
type Process struct {
	// lifeline is the pipe whose closing, by Stop or by this program's death,
	// tells the supervisor to end everything.
	lifeline *os.File
	stopped  atomic.Bool
	done     chan struct{}
	err      error
}

// Run runs c until it exits or ctx is done. Nothing that it started outlives the call.
func Run(ctx context.Context, c Command) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p, err := Start(c)
	if err != nil {
		return err
	}
	select {
	case <-p.Done():
		return p.Wait()
	case <-ctx.Done():
		p.Stop()
		return context.Cause(ctx)
	}
}

// Start starts c under a supervisor.
func Start(c Command) (*Process, error) {
	if len(c.Args) == 0 {
		return nil, words.Error("runner.empty_command")
	}
	mark := markName + "=" + rand.Text()
	local, err := c.local(mark)
	if err != nil {
		return nil, err
	}
	cmd, err := supervised(local, mark)
	if err != nil {
		return nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.ExtraFiles = []*os.File{theirs}
	if err := startFeeding(cmd, local.Stdin); err != nil {
		_ = ours.Close()
		return nil, words.Error("runner.start", "program", c.Args[0], "cause", err)
	}
	p := &Process{lifeline: ours, done: make(chan struct{})}
	go p.await(cmd, c.SSH, mark)
	return p, nil
}

// Done is closed once the command and all its descendants have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns an *ExitError unless the command succeeded.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop ends the command and its descendants, and waits until they are gone.
func (p *Process) Stop() {
	p.stopped.Store(true)
	_ = p.lifeline.Close()
	<-p.done
}

// local returns the command that carries out c on this host.
func (c Command) local(mark string) (Command, error) {
	switch {
	case c.SSH != nil && c.Sandbox != nil:
		return c, words.Error("runner.sandbox_ssh")
	case c.SSH != nil:
		return c.SSH.wrap(c, mark)
	}
	if _, err := os.Stat(cmp.Or(c.Dir, ".")); err != nil {
		return c, err
	}
	program, err := lookPath(c)
	if err != nil {
		return c, err
	}
	c.Args = append([]string{program}, c.Args[1:]...)
	if c.Sandbox != nil {
		c.Args, err = c.Sandbox.Wrap(c.Args, c.Dir)
	}
	return c, err
}

func supervised(c Command, mark string) (*exec.Cmd, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path:   self,
		Args:   append([]string{supervisorName}, c.Args...),
		Dir:    c.Dir,
		Env:    slices.Concat(Environment(minimal, nil), c.Env, []string{mark}),
		Stdout: c.Stdout,
		Stderr: c.Stderr,
		// A session of its own has no terminal to prompt on, and Ctrl-C reaches
		// only the runner, which saves the work first.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   5 * time.Second,
	}, nil
}

// startFeeding starts cmd so that its Wait does not wait for stdin to end.
func startFeeding(cmd *exec.Cmd, stdin io.Reader) error {
	if stdin == nil {
		return cmd.Start()
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(pipe, stdin)
		_ = pipe.Close()
	}()
	return nil
}

func (p *Process) await(cmd *exec.Cmd, host *SSH, mark string) {
	defer close(p.done)
	p.err = cmd.Wait()
	_ = p.lifeline.Close()
	var exit *exec.ExitError
	if errors.As(p.err, &exit) {
		status, _ := exit.Sys().(syscall.WaitStatus)
		p.err = &ExitError{Code: exitCode(status)}
		if status.Signaled() {
			// The supervisor itself was killed, so its work falls to us.
			endAll(0, mark)
		}
	}
	if host != nil && p.stopped.Load() {
		host.endAll(mark)
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
