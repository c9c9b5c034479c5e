// Package host is the place where one agent works: this machine, a sandbox on
// it, or an SSH host. It runs commands there, and describes the agent's process.
package host

import (
	"context"
	"slices"

	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/sandbox"
)

// Host says where an agent's processes run. Paths of this machine are absolute.
type Host struct {
	// WorkDir is on this machine. It holds each member's state and, without SSH, its checkouts.
	WorkDir string
	// Env is set for everything that runs on the host.
	Env map[string]string
	// GitToken reads the token for the git server, which may be empty.
	GitToken func() (string, error)
	// Secrets lists the values that must never be pushed.
	Secrets func() []string

	// Sandbox, if set, is the confinement to which each run's directory is added.
	Sandbox *sandbox.Policy
	// SSH, if set, is the other host, which keeps the checkouts in RemoteWorkDir.
	SSH           *process.SSH
	RemoteWorkDir string

	space Space
}

// CheckSandbox fails if the host should confine its processes and cannot.
func (h Host) CheckSandbox(ctx context.Context) error {
	if h.Sandbox == nil {
		return nil
	}
	return sandbox.Check(ctx)
}

// Exec runs a command where the agent runs and, in a checkout, under the same confinement.
func (h Host) Exec(ctx context.Context, c checkout.Command) error {
	command := process.Command{Args: c.Args, Dir: c.Dir, Env: append(h.space.environment(process.Environment(nil, h.Env)), c.Env...),
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, SSH: h.SSH}
	if c.Dir != "" {
		command.Sandbox = h.confine(c.Dir, true)
	}
	return process.Run(ctx, command)
}

// confine copies the lists, since the runs of one agent go side by side.
func (h Host) confine(dir string, writable bool) *sandbox.Policy {
	if h.Sandbox == nil {
		return nil
	}
	policy := &sandbox.Policy{Writable: slices.Clone(h.Sandbox.Writable), Readable: slices.Clone(h.Sandbox.Readable),
		Hidden: slices.Clone(h.Sandbox.Hidden), Temp: h.space.Temp.Path}
	if siblings := h.space.Siblings.Path; siblings != "" {
		policy.Readable = append(policy.Readable, siblings)
	}
	if writable {
		policy.Writable = append(policy.Writable, dir)
	} else {
		policy.Readable = append(policy.Readable, dir)
	}
	return policy
}
