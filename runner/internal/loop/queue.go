package loop

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// queue is a source of runs.
type queue struct {
	// slots says how many may be in progress at once.
	slots func(*Duty) int
	// take waits a while for a run, and returns none if none came.
	take              func(context.Context, *Duty) (run.Taken, error)
	perform, giveBack func(*Duty, run.Taken)
}

// keepBusy takes a run whenever a slot is free. After ctx has ended it waits for those in progress.
// A new duty cancels no take, since the tracker may already have opened its run.
func (q queue) keepBusy(ctx context.Context, log *slog.Logger, duties *Duties) {
	var runs sync.WaitGroup
	defer runs.Wait()
	var busy atomic.Int32
	free := func(duty *Duty) bool { return int(busy.Load()) < q.slots(duty) }
	for ctx.Err() == nil {
		asking, _, changed := duties.get()
		if !free(asking) {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		asked := time.Now()
		taken, err := q.take(ctx, asking)
		if err != nil || taken.Run == nil {
			if err != nil && ctx.Err() == nil {
				log.Warn("cannot take work", "error", err)
			}
			// An answer that comes at once must not make this a busy loop.
			wait.Sleep(ctx, time.Second-time.Since(asked))
			continue
		}
		duties.count(1)
		duty, _, _ := duties.get()
		if duty != asking && (!free(duty) || !duty.covers(taken)) {
			q.giveBack(asking, taken)
			duties.count(-1)
			continue
		}
		busy.Add(1)
		runs.Go(func() {
			defer duties.count(-1)
			defer busy.Add(-1)
			q.perform(duty, taken)
		})
	}
}
