package dispatch

import (
	"context"
	"time"

	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

const pulseInterval = 500 * time.Millisecond

// pulse leaves the sweep to a loop of its own, since waiting behind a large write is no outage.
func (d *Dispatcher) pulse(ctx context.Context) error {
	now, due, err := run.Pulse(ctx, d.pipeline)
	if err != nil {
		return err
	}
	d.waiters.observeDay(d.pipeline.Day(now))
	if due {
		select {
		case d.due <- struct{}{}:
		default:
		}
	}
	return nil
}

// sweep runs on every server, so that no election stands between a lease's end and its task's return.
func (d *Dispatcher) sweep(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-d.due:
		}
		err := d.pipeline.System(ctx, func(tx *call.Tx) error { return endOverdue(ctx, tx) })
		if err != nil && !failing && ctx.Err() == nil {
			d.pipeline.Log.Warn("cannot end expired leases and waits", "error", err)
		}
		failing = err != nil
	}
}

// endOverdue ends a batch of the leases, permission requests, questions to agents and waits whose time is up.
func endOverdue(ctx context.Context, tx *call.Tx) error {
	set := task.Open(tx)
	expired, err := run.Expire(ctx, tx)
	if err != nil {
		return err
	}
	if err := takeBack(ctx, set, expired); err != nil {
		return err
	}
	if err := passOn(ctx, set, nil); err != nil {
		return err
	}
	denied, err := ask.DenyOverdue(ctx, tx)
	if err != nil {
		return err
	}
	keys := make([]string, len(denied))
	for i, a := range denied {
		keys[i] = a.Task
	}
	if err := set.TouchKeys(ctx, keys); err != nil {
		return err
	}
	if err := set.TouchDue(ctx); err != nil {
		return err
	}
	return review.Save(ctx, set)
}
