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
	// undecided says that a job which fails here is still running on an earlier commit.
	undecided bool
}

func (b *baseWatch) blame(ctx context.Context, w *mergedb.BaseWatch, jobs []forge.Status) (found blame, err error) {
	var red []string
	for _, job := range jobs {
		if stateOf(jobs, job.Context) == forge.Failure {
			red = append(red, job.Context)
		}
	}
	commit := w.Commit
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
				found.contexts, found.untested = append(found.contexts, context), passedOver
			case state == forge.Pending && b.now.Sub(w.Since) < b.CIWait:
				found.undecided = true
			case state != forge.Failure:
				return false
			}
			return true
		})
		if i := slices.IndexFunc(b.watches, func(other mergedb.BaseWatch) bool { return other.Commit == commit }); i >= 0 {
			passedOver = append(passedOver, b.watches[i].Task)
		}
	}
	if len(red) > 0 { // nothing says that these were red before
		found.contexts, found.untested = append(found.contexts, red...), passedOver
	}
	return found, nil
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
