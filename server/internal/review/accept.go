package review

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/task"
)

// accept queues the revisions that have commits for merging, and finishes the others.
func accept(ctx context.Context, set *task.Set, accepted []*judging) error {
	var running, finished []*task.Task
	var submissions []file.Submission
	// planned marks the features of which only the plan is accepted. Their commits and files wait for the whole.
	planned := map[*task.Task]bool{}
	for _, j := range accepted {
		unbuilt, err := set.Unbuilt(ctx, j.t)
		if err != nil {
			return err
		}
		planned[j.t] = unbuilt && !j.t.MR.Merging
		// A policy that was eased leaves runs whose verdict would reach a task that has moved on.
		if len(j.Live) > 0 {
			if err := set.Tx.NeedExclusive(); err != nil {
				return err
			}
			running = append(running, j.t)
		}
		if j.HasFiles && !j.t.MR.Merging && !planned[j.t] {
			submissions = append(submissions, file.Submission{Task: j.t.Key, Feature: featureKey(set, j.t), Publish: !j.t.MR.Open()})
		}
	}
	if err := set.StopRuns(ctx, words.New("reason.judged"), running...); err != nil {
		return err
	}
	conflicts, err := file.Accept(ctx, set.Tx, submissions)
	if err != nil {
		return err
	}
	for _, j := range accepted {
		switch t, paths := j.t, conflicts[j.t.Key]; {
		case len(paths) > 0:
			if err := Return(ctx, set, t, words.New("returned.files", "files", strings.Join(paths, "\n- ")), nil); err != nil {
				return err
			}
		case t.MR.Open() && !planned[t]:
			t.MR.QueuedAt = cmp.Or(t.MR.QueuedAt, new(set.Tx.Now()))
			t.Wait(mergeWait(t))
		default:
			if finished = append(finished, t); j.HasFiles && !planned[t] {
				if err := contribute(ctx, set, t); err != nil {
					return err
				}
			}
		}
	}
	return set.Accept(ctx, finished...)
}
