package answer

import (
	"context"

	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// renewOutdated replaces the Asks that a migration has marked with one for each cause. Writing
// a task does that, so this only touches them, a batch at a time. Servers may do it side by side.
func renewOutdated(p *call.Pipeline) func(context.Context) error {
	done := false
	return func(ctx context.Context) error {
		for after := ""; !done; {
			keys, err := ask.OutdatedTasks(ctx, p.DB, after)
			if done = err == nil && len(keys) == 0; err != nil || done {
				return err
			}
			err = p.System(ctx, func(tx *call.Tx) error {
				set := task.Open(tx)
				if err := set.TouchKeys(ctx, keys); err != nil {
					return err
				}
				return review.Save(ctx, set)
			})
			if err != nil {
				return err
			}
			after = keys[len(keys)-1]
		}
		return nil
	}
}
