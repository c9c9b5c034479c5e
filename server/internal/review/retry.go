package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// retry is the write of check.retry. started is what the forge has been asked for, if anything.
func retry(ctx context.Context, tx *call.Tx, in api.CheckRetryInput, started *rerun) (api.Task, error) {
	set := task.Open(tx)
	t, err := set.Find(ctx, in.Task)
	if err != nil {
		return api.Task{}, err
	}
	if err := t.Changeable(); err != nil {
		return api.Task{}, err
	}
	if set.Touch(t); started != nil {
		if t.Revision != started.Revision || t.MR.Head != started.MR.Head {
			return api.Task{}, words.Refuse(api.CodeConflict, "review.stale", "task", t.Key, "revision", t.Revision)
		}
		started.record(tx, t)
	}
	if t.Status() != api.StatusInReview {
		err = undoFailure(ctx, set, t, in.Name)
	} else if started == nil {
		err = repeatChecks(ctx, set, t, in.Name)
	}
	if err != nil {
		return api.Task{}, err
	}
	t.ReservedUntil, t.BackoffUntil, t.Lapsed = nil, nil, false
	if err := ForgetFruitless(ctx, set, t); err != nil {
		return api.Task{}, err
	}
	return SaveAndShow(ctx, set, t)
}

// repeatChecks serves a task in review. Judging wants a run for each check that has no pass to its name.
func repeatChecks(ctx context.Context, set *task.Set, t *task.Task, name string) error {
	if name == "" {
		if !waitsForCheck(set, t) {
			return words.Refuse(api.CodeConflict, "review.no_check_waits", "task", t.Key)
		}
		return nil
	}
	if !slices.Contains(set.Policy(t).Checks, name) {
		return words.Invalid("name", "review.no_such_check", "task", t.Key, "check", name)
	}
	return reviewdb.New(set.Tx.Later()).CheckRetry(ctx, t.Revision, []string{name})
}

func waitsForCheck(set *task.Set, t *task.Task) bool {
	return slices.ContainsFunc(set.Brief(t).WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitCheck })
}

// failureToUndo finds the failed check or job that has returned a task, if the actor may have it run again.
func failureToUndo(ctx context.Context, set *task.Set, t *task.Task, name string) (reviewdb.RevisionFailureRow, error) {
	failure, err := reviewdb.New(set.Tx).RevisionFailure(ctx, t.Revision)
	switch {
	case store.Missing(err) || t.Status().Closed():
		return failure, nothingToRetry(t)
	case err != nil:
		return failure, err
	case name != "" && name != failure.Name && !slices.ContainsFunc(failure.Jobs, func(job string) bool { return names(name, job) }):
		return failure, words.Invalid("name", "review.other_check", "check", failure.Name, "task", t.Key)
	case failure.Head != "" && !t.MR.Open():
		return failure, words.Refuse(api.CodeConflict, "review.request_closed", "task", t.Key)
	}
	return failure, mayResubmit(set, t)
}

// undoFailure puts back in review what a failed check returned, and nothing that anything else did.
// Rework that has begun is stopped. Its run keeps its branch, from which the author goes on if the check fails again.
func undoFailure(ctx context.Context, set *task.Set, t *task.Task, name string) error {
	tx := set.Tx
	failure, err := failureToUndo(ctx, set, t, name)
	if err != nil {
		return err
	}
	if err := reviewdb.New(tx.Later()).JobsRetry(ctx, t.Revision); err != nil {
		return err
	}
	if err := set.StopRuns(ctx, words.New("reason.check_again", "member", tx.Actor.Name, "check", failure.Name), t); err != nil {
		return err
	}
	t.Attempts = max(0, t.Attempts-1) // another failure counts again
	now, err := coverage(ctx, set, t)
	if err != nil {
		return err
	}
	if err := reviewdb.New(tx.Later()).RevisionSetFailed(ctx, "", t.Revision); err != nil {
		return err
	}
	if now != failure.FailedAs {
		return cmp.Or(set.Step(t, task.Submit), revise(ctx, tx, t))
	}
	return set.Step(t, task.Submit)
}

// MayRetry foresees the answer to check.retry, for a task that has a check which has not passed.
func MayRetry(set *task.Set, t *task.Task) error {
	switch {
	case t.Status().Closed():
		return nothingToRetry(t)
	case t.Status() == api.StatusInReview:
		return t.Changeable()
	}
	return mayResubmit(set, t)
}

func nothingToRetry(t *task.Task) error {
	return words.Refuse(api.CodeConflict, "review.no_failed_check", "task", t.Key)
}

// mayResubmit keeps a retry from passing over what has come to hold the task since it was sent back.
func mayResubmit(set *task.Set, t *task.Task) error {
	actor := set.Tx.Actor
	for _, wait := range set.Brief(t).WaitingFor {
		if wait.Code == api.WaitDependency || wait.Code == api.WaitChildren || wait.Code == api.WaitPlan {
			return words.Refuse(api.CodeConflict, "review.cannot_return", "task", t.Key, "reason", words.OfWait(wait))
		}
	}
	switch {
	case t.Holder != "" && t.Command != nil:
		return words.Refuse(api.CodeConflict, "review.command_running", "task", t.Key)
	case t.Holder != "" && t.Holder != actor.Name:
		return actor.Need(api.LevelManager, "deed.stop_rework")
	case t.Status() == api.StatusBacklog:
		return actor.Need(api.LevelManager, "deed.unpark")
	}
	return nil
}

// returnFailed is Return for a failed check, which a person may have run again.
func returnFailed(ctx context.Context, set *task.Set, t *task.Task, comment words.Phrase) error {
	if err := Return(ctx, set, t, comment, nil); err != nil {
		return err
	}
	covered, err := coverage(ctx, set, t)
	if err != nil {
		return err
	}
	return reviewdb.New(set.Tx.Later()).RevisionSetFailed(ctx, covered, t.Revision)
}

// coverage digests what a verdict on the task covers. Only a task in review gets a new
// revision when that changes, so one that returns there keeps its approvals only if this is the same.
func coverage(ctx context.Context, set *task.Set, t *task.Task) (string, error) {
	descendants, err := set.Descendants(ctx, t)
	covered := []string{fmt.Sprintf("%q %q %t", head(t), t.Acceptance, t.Gated)}
	if t.Gated {
		covered = append(covered, fmt.Sprintf("%q %q %q", t.Title, t.Description, t.DependsOn()))
	}
	for _, d := range descendants {
		if d.Draft || t.Gated {
			covered = append(covered, fmt.Sprint(d.Key, " ", d.Version))
		}
	}
	slices.Sort(covered)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", covered))), err
}
