package callback

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback/callbackdb"
)

const (
	// gather lets a burst of events share one delivery.
	gather        = 100 * time.Millisecond
	maxDeliveries = 16
)

func (r *rules) nudge() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// dispatch starts a delivery for each callback that is behind the log, or due a ping. Only the one
// that the callback's claim names may post, which keeps the order. The claim of a server that died runs out.
func (r *rules) dispatch(ctx context.Context) {
	defer r.client.CloseIdleConnections()
	var deliveries errgroup.Group
	deliveries.SetLimit(maxDeliveries)
	defer func() { _ = deliveries.Wait() }() // each logs its own error
	for failing := false; ; time.Sleep(gather) {
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		case <-time.After(min(2*time.Second, r.pipeline.Settings.Heartbeat)):
		}
		claim := call.NewID("claim")
		claimed, err := r.claimDue(ctx, claim)
		if err != nil && !failing && ctx.Err() == nil {
			r.pipeline.Log.Warn("cannot start callbacks", "error", err)
		}
		failing = err != nil
		for _, id := range claimed {
			deliveries.Go(func() error {
				if err := r.deliver(ctx, id, claim); err != nil {
					r.pipeline.Log.Warn("a callback's delivery broke off", "callback", id, "error", err)
				}
				return nil
			})
		}
	}
}

func (r *rules) claimDue(ctx context.Context, claim string) ([]string, error) {
	db, shift := callbackdb.New(r.pipeline.DB), r.pipeline.ClockShift().Seconds()
	due, err := db.CallbackListDue(ctx, shift)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	return db.CallbackClaim(ctx, claim, due, shift)
}
