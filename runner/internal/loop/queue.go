package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// Queue is a source of runs, of which Slots may be in progress at once.
type Queue struct {
	Slots int
	// Take waits a while for a run, and returns none if none came.
	Take func(context.Context) (run.Taken, error)
}

// keepBusy takes a run whenever a slot is free. After ctx has ended it waits for those in progress.
func (q Queue) keepBusy(ctx context.Context, log *slog.Logger, perform func(run.Taken)) {
	var runs sync.WaitGroup
	defer runs.Wait()
	busy := make(chan struct{}, q.Slots)
	for ctx.Err() == nil {
		select {
		case busy <- struct{}{}:
		case <-ctx.Done():
			return
		}
		asked := time.Now()
		taken, err := q.Take(ctx)
		if err == nil && taken.Run != nil {
			runs.Go(func() {
				defer func() { <-busy }()
				perform(taken)
			})
			continue
		}
		<-busy
		if err != nil && ctx.Err() == nil {
			log.Warn("cannot take work", "error", err)
		}
		// An answer that comes at once must not make this a busy loop.
		wait.Sleep(ctx, time.Second-time.Since(asked))
	}
}
