package task

import (
	"context"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

const sweepInterval = 500 * time.Millisecond

// sweep ends expired leases and timed waits. Every server sweeps, so that no
// election stands between a lease's end and its task's return.
func (r *Rules) sweep(ctx context.Context) error {
	due, err := taskdb.New(r.pipeline.DB).Pulse(ctx)
	if err != nil || (!due.RunsExpired && !due.TasksDue) {
		return err
	}
	return r.pipeline.System(ctx, func(tx *call.Tx) error {
		db := taskdb.New(tx)
		// The wait for the lock may itself have been an outage.
		due, err := db.Pulse(ctx)
		if err != nil {
			return err
		}
		if due.RunsExpired {
			if err := r.expireRuns(ctx, tx); err != nil {
				return err
			}
		}
		keys, err := db.TaskListDue(ctx)
		if err != nil {
			return err
		}
		return r.SaveAll(ctx, tx, keys)
	})
}

func (r *Rules) expireRuns(ctx context.Context, tx *call.Tx) error {
	runs, err := taskdb.New(tx).RunLockExpired(ctx)
	for _, run := range runs {
		if err == nil {
			_, err = r.EndRun(ctx, tx, run.ID, Ending{How: api.EndExpired, Reason: "its lease was not renewed"})
		}
	}
	return err
}
