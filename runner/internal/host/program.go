package host

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"time"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/process"
)

// StartTimeout bounds an agent's start, the first of which may download parts of it.
const StartTimeout = 3 * time.Minute

// Program is an agent program on its host.
type Program struct {
	Host                   Host
	Preset                 string
	Command                []string
	Model, Mode, Reasoning string
	PassEnv                []string
	// MayActUnasked accepts a version of the program that cannot be made to ask.
	MayActUnasked bool
	// Servers is called for each start, since a token in a file may be replaced.
	Servers func() ([]agent.Server, error)
}

// Find fails at once for a missing program, which would otherwise use up every task's attempts.
func (p *Program) Find() error {
	if p.Host.SSH != nil || p.Host.Env["PATH"] != "" {
		return nil
	}
	known, _ := preset.Lookup(p.Preset) // validated, or absent
	_, err := exec.LookPath(slices.Concat(p.Command, known.Command)[0])
	if err != nil && known.Install != "" {
		return words.Error("runner.install", "cause", err, "command", known.Install)
	}
	return err
}

// CheckAsking refuses a version of the program that cannot be made to ask. Any other failure is left for a run to report.
func (p *Program) CheckAsking(ctx context.Context, store *checkout.Store) error {
	if known, _ := preset.Lookup(p.Preset); p.MayActUnasked || known.AlwaysAsks() {
		return nil
	}
	if err := p.Try(ctx, store); agent.CannotAsk(err) {
		return err
	}
	return nil
}

// Try starts the program in an empty directory and ends it, which calls no model.
func (p *Program) Try(ctx context.Context, store *checkout.Store) (err error) {
	dir, err := store.Scratch(ctx, nil, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Remove(ctx)) }()
	config, err := p.Config(store.Member, dir.Path, Space{}, true)
	if err != nil {
		return err
	}
	starting, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	session, err := agent.Start(starting, config)
	if err == nil {
		session.Close()
	}
	return err
}

// Config describes the process that works as a member in a directory.
func (p *Program) Config(member, dir string, space Space, writable bool) (agent.Config, error) {
	servers, err := p.Servers()
	return agent.Config{Preset: p.Preset, Command: slices.Clone(p.Command), Dir: dir,
		Env: append(checkout.Identity(member), space.environment(process.Environment(p.PassEnv, p.Host.Env))...),
		SSH: p.Host.SSH, Sandbox: p.Host.In(space).confine(dir, writable),
		Model: p.Model, Mode: p.Mode, Reasoning: p.Reasoning, Servers: servers, MayActUnasked: p.MayActUnasked}, err
}
