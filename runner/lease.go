package runner

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
)

const (
	maxHeartbeat = 5 * time.Second
	// farewell lets an agent that has ended its own run finish the turn, so that
	// its session is stored whole and its last usage is reported.
	farewell = 15 * time.Second
)

var errOver = errors.New("the run has ended")

// keepLease renews the lease until ctx ends, and notices when it is gone.
func (r *run) keepLease(ctx context.Context) {
	interval := maxHeartbeat
	if r.LeaseExpiresAt != nil {
		interval = min(max(r.LeaseExpiresAt.Sub(r.StartedAt)/4, 100*time.Millisecond), interval)
	}
	for !r.over.Load() {
		select {
		case <-ctx.Done():
			return
		case <-r.doubt:
		case <-time.After(interval):
		}
		beat, err := api.RunHeartbeat.Call(ctx, r.w.socket, api.RunHeartbeatInput{Runs: []string{r.ID}})
		if err == nil && len(beat.Lost) > 0 {
			ended, _ := api.RunGet.Call(ctx, r.w.socket, api.RunInput{Run: r.ID}) // no reason stops it at once
			r.Ended(ended.EndReason)
		}
	}
}

// catchUp asks for whatever a lost link may have hidden.
func (r *run) catchUp() {
	r.doubt.raise()
	r.mail.raise()
	r.answered.raise()
}

// Ended notes that the tracker has ended the run, and stops the work.
func (r *run) Ended(reason api.EndReason) {
	if r.over.Swap(true) {
		return
	}
	r.log.Info("run ended", "end_reason", reason)
	r.answered.raise()
	switch reason {
	case api.EndCompleted, api.EndAsked, api.EndReleased:
		time.AfterFunc(farewell, func() { r.abort(errOver) })
	default:
		r.abort(errOver)
	}
}
