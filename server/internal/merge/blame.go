package merge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// maxLookBack is how many earlier commits of the base are asked for a job's last result.
const maxLookBack = 10

// blame is what a merge has to answer for.
type blame struct {
	// contexts fail on its commit, and did not before.
	contexts []string
	// untested are the tasks that merged just before it, and for which those jobs gave no result.
	untested []string
	// pushed is a commit of no task's, which those jobs have tested only together with the merge.
	pushed string
	// undecided says that a job which matters is still running on another commit.
	undecided bool
}

func (b *baseWatch) blame(ctx context.Context, w *mergedb.BaseWatch, jobs []forge.Status) (found blame, err error) {
	var red []string
	for _, job := range jobs {
		if stateOf(jobs, job.Context) == forge.Failure {
			red = append(red, job.Context)
		}
	}
	late, err := b.failedAfter(ctx, w, jobs, &found)
	if err != nil {
		return found, err
	}
	red = append(red, late...)
	commit, pushed := w.Commit, found.pushed
	var passedOver []string
	for back := 0; len(red) > 0 && back < maxLookBack; back++ {
		if commit, err = repository.Parent(ctx, b.remote, commit); errors.Is(err, forge.ErrNoCommit) {
			break // it was the first
		} else if err != nil {
			return found, err
		}
		if jobs, err = b.jobs(ctx, commit); err != nil {
			return found, err
		}
		red = slices.DeleteFunc(red, func(context string) bool {
			switch state := stateOf(jobs, context); {
			case state == forge.Success:
				found.contexts, found.untested, found.pushed = append(found.contexts, context), passedOver, pushed
			case state == forge.Pending && b.now.Sub(w.Since) < b.CIWait:
				found.undecided = true
			case state != forge.Failure:
				return false
			}
			return true
		})
		if i := slices.IndexFunc(b.watches, func(other mergedb.BaseWatch) bool { return other.Commit == commit }); i >= 0 {
			passedOver = append(passedOver, b.watches[i].Task)
		} else if slices.ContainsFunc(jobs, func(job forge.Status) bool { return slices.Contains(red, job.Context) }) {
			// They have started there and given no result. A merge that was held long for them is watched no more.
			if key, err := b.db.WatchTaskOf(ctx, w.Project, commit); store.Missing(err) {
				pushed = commit
			} else if err != nil {
				return found, err
			} else {
				passedOver = append(passedOver, key)
			}
		}
	}
	if len(red) > 0 { // nothing says that these were red before
		found.contexts, found.untested, found.pushed = append(found.contexts, red...), passedOver, pushed
	}
	return found, nil
}

// failedAfter returns the merge's cancelled jobs that have failed on the push which overtook it. A later merge answers for itself.
func (b *baseWatch) failedAfter(ctx context.Context, w *mergedb.BaseWatch, jobs []forge.Status, found *blame) (red []string, err error) {
	cancelled := slices.DeleteFunc(slices.Clone(jobs), func(job forge.Status) bool { return !job.Cancelled })
	if len(cancelled) == 0 || w.Commit == b.trunk() {
		return nil, nil
	}
	later, err := repository.ComparerOf(b.remote).Steps(ctx, w.Commit, b.trunk())
	if err != nil {
		return nil, err
	}
	for _, commit := range later[:min(len(later), maxLookBack)] {
		if len(cancelled) == 0 {
			break
		}
		if _, err := b.db.WatchTaskOf(ctx, w.Project, commit); !store.Missing(err) {
			return red, err
		}
		if jobs, err = b.jobs(ctx, commit); err != nil {
			return nil, err
		}
		cancelled = slices.DeleteFunc(cancelled, func(job forge.Status) bool {
			state := stateOf(jobs, job.Context)
			if state == forge.Failure {
				red, found.pushed = append(red, job.Context), commit
			}
			found.undecided = found.undecided || state == forge.Pending
			return state != ""
		})
	}
	return red, nil
}

// tellRed puts a notice on the task and asks people, in the write that records it, so that they are told once.
func (b *baseWatch) tellRed(ctx context.Context, w *mergedb.BaseWatch, found blame) error {
	defer b.watchdog.rest()()
	return b.pipeline.System(ctx, func(tx *call.Tx) error {
		if first, err := mergedb.New(tx).WatchSetRed(ctx, found.contexts, w.ID); err != nil || first == 0 {
			return err
		}
		set := task.Open(tx)
		t, err := set.Find(ctx, w.Task)
		if err != nil {
			return err
		}
		values := []any{"branch", b.repo.BaseBranch, "task", t.Key, "commit", shortCommit(w.Commit), "jobs", listJobs(found.contexts)}
		q := ask.Question{Code: ask.BaseRed, Subject: w.Commit, Task: t.Key, Aside: true, Says: words.New("notice.base_red", values...), Options: []string{ask.Revert, ask.Seen}}
		if len(found.untested) > 0 {
			q.Says = words.New("notice.base_red_among", append(values, "others", strings.Join(found.untested, ", "))...)
		} else if found.pushed != "" {
			q.Says = words.New("notice.base_red_pushed", append(values, "pushed", shortCommit(found.pushed))...)
		}
		if err := review.LoadReverts(ctx, set, []*task.Task{t}); err != nil {
			return err
		}
		if t.RevertedBy != "" && review.MayRevert(set, t) != nil {
			return nil // somebody is at it already
		}
		if t.MR.State != api.MRMerged || t.MR.MergeCommit != w.Commit {
			q.Options = []string{ask.Seen} // it has been reopened, and a revert would be of other work
		}
		tx.Notice(t.Project, t.Key, words.New("notice.turned_red", values...))
		if _, err = ask.Open(ctx, tx, t.Project, q); err != nil {
			return err
		}
		return b.acquitLater(ctx, tx, w, found)
	})
}

func shortCommit(commit string) string { return commit[:min(10, len(commit))] }

func listJobs(red []string) string {
	names := make([]string, len(red))
	for i, context := range red {
		names[i] = contexts.Name(context)
	}
	return call.Clip(strings.Join(names, ", "), 500)
}

// acquitLater takes back what was said of later merges whose results came sooner, if this one explains it all.
func (b *baseWatch) acquitLater(ctx context.Context, tx *call.Tx, w *mergedb.BaseWatch, found blame) error {
	for _, later := range b.watches {
		own := slices.ContainsFunc(later.Red, func(context string) bool { return !slices.Contains(found.contexts, context) })
		if later.ID <= w.ID || len(later.Red) == 0 || own {
			continue
		}
		if err := ask.Withdraw(ctx, tx, w.Project, ask.BaseRed, later.Commit); err != nil {
			return err
		}
	}
	return nil
}
