package merge

import (
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/repository"
)

const (
	// delivered marks a pass that a webhook has asked for. It looks at the latest promptWatches, whether or not they are due.
	delivered     = "!"
	promptWatches = 5
	// A merge is watched for CIWait, or for runningFor while its jobs run. A red base is watched for redFor after its last move.
	runningFor = 6 * time.Hour
	redFor     = 7 * 24 * time.Hour
	// lateJobs is left for the jobs of a new commit to appear.
	lateJobs = 2 * time.Minute
	// maxWatchPause bounds the pause between two looks, which grows with the time that has passed.
	maxWatchPause = 10 * time.Minute
)

// baseWatch is one pass's look at the CI of the merges into the base branch.
type baseWatch struct {
	*pass
	db      *mergedb.Queries
	now     time.Time
	watches []mergedb.BaseWatch
	// read has the jobs of the commits that this pass has asked about.
	read map[string][]forge.Status
}

// watchBase follows each merge's CI until it is known not to have turned the base red, or until the base is green again.
func (p *pass) watchBase(ctx context.Context) (err error) {
	b := &baseWatch{pass: p, db: mergedb.New(p.pipeline.DB), now: p.pipeline.Now(), read: map[string][]forge.Status{}}
	if b.watches, err = b.db.WatchList(ctx, p.project); err != nil {
		return err
	}
	for i := range b.watches {
		w, look := &b.watches[i], b.lookAtMerge
		if len(w.Red) > 0 {
			if look = b.lookAtRed; w.Tip != p.trunk() {
				w.Tip, w.Since, w.NextAt = p.trunk(), b.now, b.now
			}
		}
		if b.now.Before(w.NextAt) && (!p.wanted[delivered] || i < len(b.watches)-promptWatches && len(w.Red) == 0) {
			continue
		}
		p.watchdog.reset()
		over, fault := look(ctx, w)
		// A look that fails is put off like any other, so that a forge which refuses it is not asked at every poll, nor for ever.
		if err = errors.Join(err, fault); over || b.now.Sub(w.Since) > redFor {
			err = errors.Join(err, b.db.WatchDelete(ctx, w.ID))
			continue
		}
		next := b.now.Add(min(b.now.Sub(w.Since)/4, maxWatchPause))
		err = errors.Join(err, b.db.WatchPut(ctx, mergedb.WatchPutParams{ID: w.ID, Since: w.Since, NextAt: next, Tip: w.Tip}))
	}
	return err
}

// lookAtMerge tells people if a merge has turned the base red.
func (b *baseWatch) lookAtMerge(ctx context.Context, w *mergedb.BaseWatch) (over bool, err error) {
	if there, err := repository.Contains(ctx, b.remote, b.trunk(), w.Commit); errors.Is(err, forge.ErrNoCommit) || err == nil && !there {
		return true, nil // the base has been rewritten, or is another
	} else if err != nil {
		return false, err
	}
	jobs, err := b.jobs(ctx, w.Commit)
	if err != nil {
		return false, err
	}
	found, err := b.blame(ctx, w, jobs)
	if err != nil {
		return false, err
	}
	if len(found.contexts) > 0 {
		if mended, err := b.mendedSince(ctx, w.Commit, found.contexts); err != nil || mended {
			return mended, err
		}
		return false, b.tellRed(ctx, w, found)
	}
	if told, err := b.lookAtRevert(ctx, w, jobs); err != nil || told {
		return false, err
	}
	age := b.now.Sub(w.Since)
	if found.undecided || slices.ContainsFunc(jobs, running) {
		return age > runningFor, nil
	}
	// More jobs may yet appear. They will for a later merge too, so a green one is watched only while it is the last.
	return age > b.CIWait || green(jobs) && w.ID != b.watches[len(b.watches)-1].ID, nil
}

// lookAtRed takes the Ask back once the base is green.
func (b *baseWatch) lookAtRed(ctx context.Context, w *mergedb.BaseWatch) (over bool, err error) {
	if open, err := ask.IsOpen(ctx, b.pipeline.DB, w.Project, ask.BaseRed, w.Commit); err != nil || !open {
		return err == nil, err
	}
	jobs, err := b.jobs(ctx, b.trunk())
	// A tip that is green without the failed jobs may have dropped them, or they may be yet to appear.
	if mended := passed(jobs, w.Red) || green(jobs) && b.now.Sub(w.Since) > lateJobs; err != nil || !mended {
		return false, err
	}
	defer b.watchdog.rest()()
	err = b.pipeline.System(ctx, func(tx *call.Tx) error { return ask.Withdraw(ctx, tx, w.Project, ask.BaseRed, w.Commit) })
	return err == nil, err
}

// mendedSince reports a failure that is old news, since a later commit of the base has passed.
func (b *baseWatch) mendedSince(ctx context.Context, failed string, red []string) (mended bool, err error) {
	for commit, back := b.trunk(), 0; commit != failed && back < maxLookBack; back++ {
		if jobs, err := b.jobs(ctx, commit); err != nil || passed(jobs, red) {
			return err == nil, err
		}
		if commit, err = repository.Parent(ctx, b.remote, commit); errors.Is(err, forge.ErrNoCommit) {
			break
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}

func (b *baseWatch) jobs(ctx context.Context, commit string) ([]forge.Status, error) {
	if jobs, known := b.read[commit]; known {
		return jobs, nil
	}
	jobs, err := repository.Jobs(ctx, b.hosted, commit)
	if err == nil {
		b.read[commit] = jobs
	}
	return jobs, err
}

func running(job forge.Status) bool { return job.State == forge.Pending }

func passed(jobs []forge.Status, contexts []string) bool {
	return !slices.ContainsFunc(contexts, func(context string) bool { return stateOf(jobs, context) != forge.Success })
}

func green(jobs []forge.Status) bool {
	return slices.ContainsFunc(jobs, func(job forge.Status) bool { return job.State == forge.Success }) &&
		!slices.ContainsFunc(jobs, func(job forge.Status) bool { return running(job) || job.State == forge.Failure })
}

// stateOf returns "" for a job that is absent or was cancelled, as a forge does to one that a later push has overtaken.
func stateOf(jobs []forge.Status, context string) forge.State {
	for _, job := range jobs {
		if job.Context == context && !job.Cancelled {
			return job.State
		}
	}
	return ""
}
