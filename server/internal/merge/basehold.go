package merge

import (
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

const (
	// unreadable stands for the jobs of a commit that the forge will not list. They are awaited, and given up on, like any other.
	unreadable = "?"
	// usualWithin is how many earlier commits are asked which jobs a push starts. A workflow may leave some paths out.
	usualWithin = 3
)

// awaitBase holds m back while the tip of the base is being tested. Gitea cancels a branch's jobs at the next push to it, and so
// does a workflow of GitHub's with cancel-in-progress. A later failure could then be that of either commit.
//
// A result of any colour ends the wait, so a fix reaches a red base. A revert does not wait at all, and nor does a part of
// a feature, whose branch is not watched.
func (p *pass) awaitBase(ctx context.Context, m *request) error {
	if p.hosted == nil || p.BaseWait == 0 || m.MR.IntoFeature() || m.Reverts != "" {
		return nil
	}
	tip, err := p.noteTip(ctx)
	if err != nil {
		return err
	}
	awaited, err := p.awaitedOn(ctx, &tip)
	if err != nil {
		return err
	}
	now, revision := p.pipeline.Now(), &m.state.Revision
	if len(awaited) == 0 {
		revision.HeldAt = time.Time{}
		return nil
	}
	if now.Sub(tip.Since) >= p.BaseWait {
		return p.giveUpOn(ctx, m, tip, awaited)
	}
	says := words.New("wait.base_ci", "branch", p.repo.BaseBranch, "commit", shortCommit(tip.Commit), "jobs", listJobs(awaited))
	if slices.Contains(awaited, unreadable) {
		says = words.New("wait.base_ci_unread", "branch", p.repo.BaseBranch, "commit", shortCommit(tip.Commit))
	}
	if revision.HeldAt.IsZero() {
		revision.HeldAt = now
		if err := p.remember(ctx, m); err != nil {
			return err
		}
	}
	if now.Sub(revision.HeldAt) >= p.BaseWait {
		return nil // people push faster than CI tests
	}
	m.held = true
	p.wakeAfter(m, p.BaseWait-max(now.Sub(tip.Since), now.Sub(revision.HeldAt)))
	p.wakeAfter(m, p.appearing(tip))
	p.hold(ctx, []*request{m}, says)
	return nil
}

// noteTip records since when the base has been at its commit.
func (p *pass) noteTip(ctx context.Context) (mergedb.BaseTip, error) {
	defer p.watchdog.rest()()
	db := mergedb.New(p.pipeline.DB)
	tip, err := db.TipGet(ctx, p.project)
	if store.Missing(err) || err == nil && tip.Commit != p.trunk() {
		return db.TipPut(ctx, p.project, p.trunk(), p.pipeline.Now())
	}
	return tip, err
}

// appearing is the time that is left for the usual jobs to appear on the tip. It is longer than for a request's, since they are likely to.
func (p *pass) appearing(tip mergedb.BaseTip) time.Duration {
	return 2*p.CISettle - p.pipeline.Now().Sub(tip.Since)
}

// awaitedOn lists the jobs that run on the tip or are yet to appear there, except the overdue. One that has ended is overdue no more.
func (p *pass) awaitedOn(ctx context.Context, tip *mergedb.BaseTip) (awaited []string, err error) {
	jobs, err := repository.Jobs(ctx, p.hosted, tip.Commit)
	var usual []string
	if err == nil && p.appearing(*tip) > 0 {
		usual, err = p.usualJobs(ctx, tip.Commit)
	}
	if errors.Is(err, forge.ErrRateLimited) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	} else if err != nil {
		// Without ci in its policy, a project must merge even if its token may not read CI.
		jobs = []forge.Status{{Context: unreadable, State: forge.Pending}}
	}
	for _, job := range jobs {
		if usual = slices.DeleteFunc(usual, func(context string) bool { return context == job.Context }); running(job) {
			awaited = append(awaited, job.Context)
		}
	}
	overdue := slices.DeleteFunc(slices.Clone(tip.Overdue), func(context string) bool {
		state := stateOf(jobs, context)
		return state != "" && state != forge.Pending || context == unreadable && err == nil
	})
	if len(overdue) < len(tip.Overdue) {
		tip.Overdue = overdue
		if err := mergedb.New(p.pipeline.DB).TipSetOverdue(ctx, overdue, p.project); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(append(awaited, usual...), func(context string) bool { return slices.Contains(overdue, context) }), nil
}

// usualJobs lists the jobs that have ended on the latest commit before this one that has any. A base without CI thus waits for none.
func (p *pass) usualJobs(ctx context.Context, commit string) (usual []string, err error) {
	for back := 0; back < usualWithin && len(usual) == 0; back++ {
		if commit, err = repository.Parent(ctx, p.remote, commit); errors.Is(err, forge.ErrNoCommit) {
			break
		} else if err != nil {
			return nil, err
		}
		jobs, err := repository.Jobs(ctx, p.hosted, commit)
		if err != nil {
			return nil, err
		}
		for _, job := range slices.DeleteFunc(jobs, running) {
			usual = append(usual, job.Context)
		}
	}
	return usual, nil
}

// giveUpOn has no later merge wait for these jobs, so that a runner which is away costs the queue one wait and not one for each request.
func (p *pass) giveUpOn(ctx context.Context, m *request, tip mergedb.BaseTip, jobs []string) error {
	says := words.New("notice.base_ci_overdue", "branch", p.repo.BaseBranch, "jobs", listJobs(jobs))
	if slices.Contains(jobs, unreadable) {
		says = words.New("notice.base_ci_unread", "branch", p.repo.BaseBranch)
	}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		set.Tx.Notice(t.Project, t.Key, says)
		return mergedb.New(set.Tx).TipSetOverdue(ctx, slices.Concat(tip.Overdue, jobs), t.Project)
	})
}
