// Package runner takes work from a Team Board server and gives it to ACP
// agents, each in a checkout of its own. It also runs checks and commands.
package runner

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/doctor"
	"uix.su/teamboard/runner/internal/loop"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
)

// Run works until ctx ends. It then saves the work of its live runs, gives
// their tasks back and returns nil. An agent whose token is revoked stops alone.
func Run(ctx context.Context, config Config) error { return runWith(ctx, config, wait.Sleep) }

// runWith is Run with the clock on which its back-offs sleep.
func runWith(ctx context.Context, config Config, sleep wait.Sleeper) error {
	profiles, err := config.profiles()
	if err != nil {
		return err
	}
	loops := make([]loop.Loop, len(profiles))
	for i, p := range profiles {
		c, err := connect(ctx, p)
		if err == nil {
			defer c.close()
		}
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return p.named(err)
		}
		loops[i] = assemble(p, c, sleep)
	}
	var group sync.WaitGroup
	failures := make([]error, len(profiles))
	for i, p := range profiles {
		group.Go(func() {
			if failures[i] = p.named(loops[i].Serve(ctx)); failures[i] != nil {
				p.log.Error("stopped", "error", failures[i])
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// Doctor tries everything that a run needs, short of calling a model, and says how to mend what fails.
func Doctor(ctx context.Context, config Config, out io.Writer) error {
	profiles, err := config.profiles()
	if err != nil {
		return err
	}
	agents := make([]doctor.Agent, len(profiles))
	for i, p := range profiles {
		agents[i] = doctor.Agent{Name: p.name, NewClient: p.newClient, Host: p.host(), Program: p.program(), RepoURL: config.repoURL,
			Pushes: p.agent.hasModel() && slices.Contains(p.role.Takes, api.RunWork), OffersCommands: len(config.commandNames()) > 0}
	}
	return doctor.Run(ctx, agents, config.secrets(), out)
}

// Sweep lists the checkouts, and says which can go because all their work is
// merged or pushed. It removes those only if remove is set.
func Sweep(ctx context.Context, config Config, remove bool, out io.Writer) error {
	profiles, err := config.profiles()
	if err != nil {
		return err
	}
	var failures []error
	for _, p := range profiles {
		tracker, err := p.newClient()
		if err == nil {
			err = sweep.Run(ctx, tracker, p.host(), remove, out)
		}
		failures = append(failures, p.named(err))
	}
	return errors.Join(failures...)
}
