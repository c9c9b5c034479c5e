package retention

import (
	"context"
	"time"

	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/search"
	"uix.su/teamboard/server/internal/store"
)

const (
	interval = time.Hour
	// batch is the most rows that one transaction looks at.
	batch = 1000
	// rest is how many times longer than a batch the pause after it is, so that a busy server compacts more slowly.
	rest = 9
	// insightDays lies beyond the longest span of board.insights, which counts every run.
	insightDays = 370
)

// A step removes one batch of what is older than the setting allows, and reports whether to go on.
type step func(ctx context.Context, tx *call.Tx, days int) (more bool, err error)

var steps = []step{
	func(ctx context.Context, tx *call.Tx, days int) (bool, error) {
		// The index finds changed tasks by their events.
		indexed, err := search.Indexed(ctx, tx)
		if err != nil {
			return false, err
		}
		return feed.Compact(ctx, tx.Tx, ago(tx, days), indexed, batch)
	},
	func(ctx context.Context, tx *call.Tx, days int) (bool, error) {
		return run.Retire(ctx, tx, ago(tx, max(days, insightDays)), batch)
	},
	func(ctx context.Context, tx *call.Tx, days int) (bool, error) {
		return budget.ForgetOrigins(ctx, tx, ago(tx, max(days, insightDays)), batch)
	},
}

func ago(tx *call.Tx, days int) time.Time { return tx.Now().AddDate(0, 0, -days) }

type compactor struct {
	pipeline *call.Pipeline
	wake     chan struct{}
}

func (c compactor) start() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// pass takes neither the board's lock nor the log's, so no writer waits for it.
func (c compactor) pass(ctx context.Context) error {
	for _, next := range steps {
		for {
			began := time.Now()
			more, err := c.once(ctx, next)
			pause := rest * time.Since(began)
			if store.Locked(err) {
				pause = time.Second
			} else if err != nil {
				return err
			} else if !more {
				break
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(pause):
			}
		}
	}
	return nil
}

// once reads the setting for each batch, so that turning it off stops a pass.
func (c compactor) once(ctx context.Context, next step) (more bool, err error) {
	err = c.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) (err error) {
		var days int
		if err := tx.QueryRow(ctx, "select days from retention").Scan(&days); err != nil || days == 0 {
			return err
		}
		more, err = next(ctx, tx, days)
		return err
	})
	return more, err
}
