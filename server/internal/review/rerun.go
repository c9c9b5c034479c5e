package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/task"
)

const rerunWait = 30 * time.Second

// retrier serves check.retry, which has the forge start its jobs again before it changes the task.
type retrier struct{ forges *repository.Forges }

// rerun is the part of a retry that is the forge's.
type rerun struct {
	*task.Task
	repo api.Repo
	// job is the one context that is meant. Without one, it is all that have ended badly.
	job string
	mr.Reruns
}

func (r retrier) retry(ctx context.Context, c *call.Call, in api.CheckRetryInput) (none api.Task, err error) {
	var plan *rerun
	err = c.Read(ctx, func(tx *call.Tx) (err error) {
		plan, err = planRerun(ctx, task.Open(tx), in)
		return err
	})
	if err == nil && plan != nil {
		err = r.start(ctx, plan)
	}
	if err != nil {
		return none, err
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Task, error) { return retry(ctx, tx, in, plan) })
}

// planRerun returns nil if the retry is of a runner's check. It refuses all that retry would, so that no job starts in vain.
func planRerun(ctx context.Context, set *task.Set, in api.CheckRetryInput) (*rerun, error) {
	t, err := set.Find(ctx, in.Task)
	if err != nil {
		return nil, err
	}
	policy, repo := set.Policy(t), set.Tx.Roster.Projects[t.Project].Repo
	if err := cmp.Or(authority.MayWriteTo(set.Tx.Roster, t.Project), t.Changeable()); err != nil || !policy.CI || !t.MR.Open() || repo == nil {
		return nil, err
	}
	plan := &rerun{Task: t, repo: *repo}
	switch {
	case t.Status() != api.StatusInReview:
		// All the failed jobs run again, whichever is named, since any other would return the task at once.
		if failure, err := failureToUndo(ctx, set, t, in.Name); err != nil || failure.Job == "" {
			return nil, err
		}
	case t.MR.Unread() || slices.Contains(policy.Checks, in.Name) || in.Name == "" && waitsForCheck(set, t):
		return nil, nil
	default:
		plan.job = in.Name
	}
	return plan, nil
}

// start has the forge run the jobs, and notes in plan which results no longer count.
func (r retrier) start(ctx context.Context, plan *rerun) error {
	ctx, cancel := context.WithTimeout(ctx, rerunWait)
	defer cancel()
	remote, err := r.forges.Open(plan.repo)
	if err != nil {
		return repository.Unreadable(err)
	}
	var jobs []forge.Status
	hosted, _ := remote.(forge.Hosted)
	if hosted != nil {
		if jobs, err = repository.Jobs(ctx, hosted, plan.MR.Head); err != nil {
			return repository.Unreadable(err)
		}
	}
	if jobs, err = plan.choose(jobs); err != nil {
		return err
	}
	for _, job := range jobs {
		err := repository.Rerun(ctx, hosted, plan.MR.Head, job)
		refusal, refused := errors.AsType[*forge.Refusal](err)
		switch name := contexts.Name(job.Context); {
		case err == nil:
			plan.Stale = append(plan.Stale, mr.Attempt(job))
		case errors.Is(err, forge.ErrNoJob) && plan.Status() == api.StatusInReview:
			return words.Refuse(api.CodeConflict, "ci.no_rerun", "job", name)
		case errors.Is(err, forge.ErrNoJob):
			return words.Refuse(api.CodeConflict, "ci.no_rerun_returned", "job", name, "task", plan.Key)
		case len(plan.Stale) > 0:
			plan.Owed = append(plan.Owed, job.Context) // a forge may take one job of a workflow at a time
		case refused:
			return words.Refuse(api.CodeConflict, "ci.rerun_refused", "job", name, "reason", words.Of(refusal))
		default:
			return repository.Unreadable(err)
		}
	}
	return nil
}

// choose picks the jobs to start. A returned task may have none, if somebody has started them in the forge.
func (plan *rerun) choose(jobs []forge.Status) ([]forge.Status, error) {
	inReview := plan.Status() == api.StatusInReview
	jobs = slices.DeleteFunc(jobs, func(job forge.Status) bool {
		if plan.job != "" {
			return !names(plan.job, contexts.Name(job.Context))
		}
		return job.State == forge.Success || job.State == forge.Skipped || job.State == forge.Pending || !inReview && job.State != forge.Failure
	})
	switch {
	case !inReview:
	case len(jobs) == 0 && plan.job != "":
		return nil, words.Invalid("name", "review.no_such_check", "task", plan.Key, "check", plan.job)
	case len(jobs) == 0:
		return nil, words.Refuse(api.CodeConflict, "review.no_check_waits", "task", plan.Key)
	case jobs[0].State == forge.Pending || slices.Contains(plan.MR.Stale, mr.Attempt(jobs[0])):
		return nil, words.Refuse(api.CodeConflict, "ci.running", "job", contexts.Name(jobs[0].Context))
	}
	return jobs, nil
}

// names reports whether a person's word is a job's context, or the name of the check that stands for it.
func names(word, job string) bool {
	name, prefixed := strings.CutPrefix(word, jobPrefix)
	return word == job || prefixed && name == job
}

// record makes the task wait for the new attempts.
func (plan *rerun) record(tx *call.Tx, t *task.Task) {
	earlier := t.MR.Reruns
	t.MR.CI = mr.CI{Reruns: mr.Reruns{
		Since: new(tx.Now()), Stale: slices.Concat(earlier.Stale, plan.Stale), Owed: slices.Concat(earlier.Owed, plan.Owed),
	}}
}
