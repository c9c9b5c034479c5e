// Package runner takes work from a Team Board server and gives it to ACP
// agents, each in a checkout of its own. It also runs checks and commands.
package runner

import (
	"context"
	"errors"
	"io"
	"os"

	"uix.su/teamboard/runner/internal/doctor"
	"uix.su/teamboard/runner/internal/service"
	"uix.su/teamboard/runner/internal/setup"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
)

// Run works until ctx ends. It then saves the work of its live runs, gives their tasks back and returns nil.
// An agent that cannot work stops alone, and keeps trying. Run fails once that is true of them all.
func Run(ctx context.Context, config Config) error { return RunReloading(ctx, config, nil, nil) }

// RunReloading is Run, but takes a new configuration from read at each signal. Live runs keep the one that they began with.
// A configuration that is invalid, or that would stop a working agent, changes nothing.
func RunReloading(ctx context.Context, config Config, signals <-chan os.Signal, read func() (Config, error)) error {
	return runWith(ctx, config, signals, read, wait.Sleep)
}

// runWith is RunReloading with the clock on which its back-offs sleep.
func runWith(ctx context.Context, config Config, signals <-chan os.Signal, read func() (Config, error), sleep wait.Sleeper) error {
	views, err := config.views()
	if err != nil {
		return err
	}
	if config.PIDFile != "" {
		release, err := service.Hold(config.PIDFile)
		if err != nil {
			return err
		}
		defer release()
		if config.File != "" {
			_ = setup.NoteStart(config.PIDFile, config.File) // Only the installer reads it, and restarts a runner that has none.
		}
	}
	f := newFleet(config, sleep)
	defer f.group.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f.adopt(ctx, config, views)
	for {
		select {
		case <-signals:
			f.reload(ctx, read)
		case <-f.halted:
			return f.failures()
		case <-ctx.Done():
			return nil
		}
	}
}

// Doctor tries everything that a run needs, short of calling a model, and says how to mend what fails.
func Doctor(ctx context.Context, config Config, out io.Writer) error {
	views, err := config.views()
	if err != nil {
		return err
	}
	agents := make([]doctor.Agent, len(views))
	for i, p := range views {
		agents[i] = p.patient()
	}
	return doctor.Run(ctx, agents, config.secrets(), out)
}

// Sweep lists the checkouts, and says which can go because all their work is
// merged or pushed. It removes those only if remove is set.
func Sweep(ctx context.Context, config Config, remove bool, out io.Writer) error {
	views, err := config.views()
	if err != nil {
		return err
	}
	var failures []error
	for _, p := range views {
		tracker, err := p.newClient()
		if err == nil {
			err = explained(sweep.Run(ctx, tracker, p.host(), remove, out))
		}
		failures = append(failures, p.named(err))
	}
	return errors.Join(failures...)
}
