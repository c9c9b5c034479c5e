// Package runner takes work from a Team Board server and gives it to ACP
// agents, each in a checkout of its own. It also runs checks and commands.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Run works until ctx ends. It then saves the work of its live runs, gives
// their tasks back and returns nil. An agent whose token is revoked stops alone.
func Run(ctx context.Context, config Config) error {
	workers, err := config.workers()
	if err != nil {
		return err
	}
	for _, w := range workers {
		defer w.close()
		if err := w.start(ctx); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return w.blame(err)
		}
	}
	var group sync.WaitGroup
	failures := make([]error, len(workers))
	for i, w := range workers {
		group.Go(func() {
			if failures[i] = w.blame(w.serve(ctx)); failures[i] != nil {
				w.log.Error("stopped", "error", failures[i])
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func (c Config) workers() ([]*worker, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var workers []*worker
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		w, err := newWorker(c, name)
		if err != nil {
			return nil, fmt.Errorf("agent %s: %w", name, err)
		}
		workers = append(workers, w)
	}
	return workers, nil
}
