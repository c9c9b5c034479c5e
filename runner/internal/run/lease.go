package run

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/wait"
)

const (
	minHeartbeat = 100 * time.Millisecond
	maxHeartbeat = 5 * time.Second
	// lastTurnGrace lets an agent that has ended its own run finish the turn, so
	// that its session is stored whole and its last usage is reported.
	lastTurnGrace = 15 * time.Second
)

// ErrOver is why work stops when the tracker has ended its run.
var ErrOver = words.Error("runner.over")

// Lease is this runner's right to work on a run.
type Lease struct {
	tracker  api.Caller
	run      string
	interval time.Duration
	log      *slog.Logger
	stopWork context.CancelCauseFunc

	checkNow wait.Signal
	endOnce  sync.Once
	ended    chan struct{}
	// reason is written before ended is closed.
	reason api.EndReason
}

func newLease(tracker api.Caller, run api.Run, log *slog.Logger, stopWork context.CancelCauseFunc) *Lease {
	interval := maxHeartbeat
	if run.LeaseExpiresAt != nil {
		interval = min(max(run.LeaseExpiresAt.Sub(run.StartedAt)/4, minHeartbeat), interval)
	}
	return &Lease{tracker: tracker, run: run.ID, interval: interval, log: log, stopWork: stopWork,
		checkNow: wait.NewSignal(), ended: make(chan struct{})}
}

// keep renews the lease until ctx ends, and notices when it is gone.
func (l *Lease) keep(ctx context.Context) {
	for !l.Over() {
		select {
		case <-ctx.Done():
			return
		case <-l.checkNow:
		case <-time.After(l.interval):
		}
		beat, err := api.RunHeartbeat.Call(ctx, l.tracker, api.RunHeartbeatInput{Runs: []string{l.run}})
		if err == nil && len(beat.Lost) > 0 {
			ended, _ := api.RunGet.Call(ctx, l.tracker, api.RunInput{Run: l.run}) // no reason stops it at once
			l.Ended(ended.EndReason)
		}
	}
}

// CheckNow sends the next heartbeat at once, to find out whether the lease still holds.
func (l *Lease) CheckNow() { l.checkNow.Raise() }

// Ended notes that the tracker has ended the run, and stops the work.
func (l *Lease) Ended(reason api.EndReason) {
	l.endOnce.Do(func() {
		l.reason = reason
		close(l.ended)
		l.log.Info("run ended", "end_reason", reason)
		switch reason {
		case api.EndCompleted, api.EndAsked, api.EndReleased:
			time.AfterFunc(lastTurnGrace, func() { l.stopWork(ErrOver) })
		default:
			l.stopWork(ErrOver)
		}
	})
}

// Done is closed once the tracker has ended the run.
func (l *Lease) Done() <-chan struct{} { return l.ended }

// Stopped reports whether the tracker has ended the run from outside, or for a reason that could not be learned.
func (l *Lease) Stopped() bool { return l.Over() && (l.reason == api.EndStopped || l.reason == "") }

// Asked reports whether the run has ended with a question.
func (l *Lease) Asked() bool { return l.Over() && l.reason == api.EndAsked }

// Over reports whether the tracker has ended the run.
func (l *Lease) Over() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}
