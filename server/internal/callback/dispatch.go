package callback

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback/callbackdb"
)

// gather lets a burst of events share one job.
const gather = 100 * time.Millisecond

// delivery posts what one callback has waiting. Only the job that the callback's
// claim names may post, which keeps the order although River can run a job twice.
// The claim of a job that died runs out, and a new job takes over.
type delivery struct {
	Callback string `json:"callback"`
	Claim    string `json:"claim"`
}

func (delivery) Kind() string { return "callback" }

func (r *rules) nudge() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// dispatch starts a job for each callback that is behind the log, or due a ping.
func (r *rules) dispatch(ctx context.Context) {
	defer r.client.CloseIdleConnections()
	for failing := false; ; time.Sleep(gather) {
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		case <-time.After(min(2*time.Second, r.pipeline.Settings.Heartbeat)):
		}
		err := r.claimDue(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			r.pipeline.Log.Warn("cannot start callbacks", "error", err)
		}
		failing = err != nil
	}
}

func (r *rules) claimDue(ctx context.Context) error {
	due, err := callbackdb.New(r.pipeline.DB).CallbackListDue(ctx)
	if err != nil || len(due) == 0 {
		return err
	}
	return r.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error {
		claim := call.NewID("claim")
		claimed, err := callbackdb.New(tx).CallbackClaim(ctx, claim, due)
		if err != nil {
			return err
		}
		for _, id := range claimed {
			if err := tx.Enqueue(ctx, delivery{id, claim}, &river.InsertOpts{MaxAttempts: 1}); err != nil {
				return err
			}
		}
		return nil
	})
}
