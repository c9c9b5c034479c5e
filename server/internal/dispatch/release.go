package dispatch

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// freeBlocks is how often one task is released as blocked at no cost. A manager could otherwise remove the dependency each time, for ever.
const freeBlocks = 10

func release(ctx context.Context, tx *call.Tx, in api.TaskReleaseInput) (api.Task, error) {
	if tx.Run.Kind == api.RunReply {
		return api.Task{}, words.Refuse(api.CodeConflict, "run.reply_release")
	}
	set := task.Open(tx)
	t, err := set.Find(ctx, tx.Run.Task)
	if err != nil {
		return api.Task{}, err
	}
	end := run.Ending{How: api.EndReleased, Reason: words.Plain(in.Reason)}
	if in.BlockedOn != nil && len(*in.BlockedOn) > 0 {
		if in.Reason == "" {
			end.Reason = words.New("reason.blocked", "tasks", strings.ToUpper(strings.Join(*in.BlockedOn, ", ")))
		}
		if end.Cause, err = block(ctx, set, t, *in.BlockedOn); err != nil {
			return api.Task{}, err
		}
	}
	if _, err := End(ctx, set, end, in.Run); err != nil {
		return api.Task{}, err
	}
	return review.SaveAndShow(ctx, set, t)
}

// block adds the dependencies, and returns the cause that spares the task an attempt, if it is still due one.
func block(ctx context.Context, set *task.Set, t *task.Task, names []string) (api.Cause, error) {
	tx := set.Tx
	if tx.Run.Kind != api.RunWork {
		return "", words.Invalid("blocked_on", "run.cannot_block")
	}
	// A pause allows a release, but no planning.
	if err := authority.MayWorkIn(tx.Actor, tx.Roster, t.Project); err != nil {
		return "", err
	}
	if err := set.BlockOn(ctx, t, names); err != nil {
		return "", err
	}
	if earlier, err := run.CountBlocked(ctx, tx, t.Key); err != nil || earlier >= freeBlocks {
		return "", err
	}
	return run.Blocked, nil
}
