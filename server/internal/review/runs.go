package review

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// A purpose names what a review or check run is for.
const (
	purposeReview = "review"
	// purposeCheck is followed by the check's name.
	purposeCheck = "check:"
)

// Claim takes one of the review or check runs that tasks in these projects want
// and the actor may do, and describes it. only, if given, names the one task. With none, the task is nil.
func Claim(ctx context.Context, set *task.Set, kinds []api.RunKind, projects []string, only string) (t *task.Task, r run.Run, err error) {
	tx := set.Tx
	var purposes []string
	if slices.Contains(kinds, api.RunReview) && tx.Actor.Kind == api.KindAgent {
		purposes = append(purposes, purposeReview)
		// An agent's takes go one after another, or two of them could each claim a review of the same revision.
		tx.Queue("select pg_advisory_xact_lock($1, hashtext($2))", store.LockReviewer, tx.Actor.Name)
	}
	if slices.Contains(kinds, api.RunCheck) {
		for _, name := range roster.Commands(tx.Actor.Member) {
			purposes = append(purposes, purposeCheck+name)
		}
	}
	if len(purposes) == 0 {
		return nil, r, nil
	}
	// Starting the claim's plan costs several times this look, and most takes find no run wanted.
	if some, err := reviewdb.New(tx).WantedAny(ctx, purposes); err != nil || !some {
		return nil, r, err
	}
	wanted, err := reviewdb.New(tx).WantedClaim(ctx, reviewdb.WantedClaimParams{Purposes: purposes, Projects: projects, Task: only, Member: tx.Actor.Name})
	if store.Missing(err) {
		return nil, r, nil
	} else if err != nil {
		return nil, r, err
	}
	if t, err = set.Find(ctx, wanted.Task); err != nil {
		return nil, r, err
	}
	r.Origin = t.Source()
	r.Run = api.Run{ID: run.NewID(), Kind: api.RunReview, Project: t.Project, Task: t.Key, Revision: t.Revision, Git: set.Git(t)}
	if name, check := strings.CutPrefix(wanted.Purpose, purposeCheck); check {
		r.Kind, r.Check = api.RunCheck, name
	}
	if r.Git != nil && t.MR.Open() {
		r.Git.Start, r.Git.Base, r.Git.Head = t.MR.Source, t.MR.Base, t.MR.Head
	}
	return t, r, nil
}

// TakeBack is the set's TakeBack, and also counts the review and check runs that gave no verdict.
func TakeBack(ctx context.Context, set *task.Set, ended []run.Run) error {
	if err := set.TakeBack(ctx, ended); err != nil {
		return err
	}
	for _, r := range ended {
		if r.Revision != "" && set.Counts(r) {
			if err := countFruitless(ctx, set, r, r.EndReason == api.EndFailed); err != nil {
				return err
			}
		}
	}
	return nil
}

func countFruitless(ctx context.Context, set *task.Set, r run.Run, backOff bool) error {
	purpose := purposeReview
	if r.Kind == api.RunCheck {
		purpose = purposeCheck + r.Check
	}
	count, err := reviewdb.New(set.Tx).FruitlessAdd(ctx, r.Revision, purpose)
	if err != nil || !backOff {
		return err
	}
	tasks, err := set.Load(ctx, []string{r.Task})
	for _, t := range tasks {
		t.BackoffUntil = set.Tx.Backoff(count)
	}
	return err
}

// ForgetFruitless starts the tasks' counts of runs with no verdict again.
func ForgetFruitless(ctx context.Context, set *task.Set, tasks ...*task.Task) error {
	return reviewdb.New(set.Tx.Later()).FruitlessClear(ctx, revisionsOf(tasks))
}
