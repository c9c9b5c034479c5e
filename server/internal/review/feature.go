package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

func featureKey(set *task.Set, t *task.Task) string {
	if feature := set.FeatureOf(t); feature != nil {
		return feature.Key
	}
	return ""
}

// followFeatures submits the features that have been built, and takes those out of review that have a part open again.
func followFeatures(ctx context.Context, set *task.Set, reached []*task.Task) error {
	for _, t := range reached {
		var err error
		if t.Built() {
			err = submitBuilt(ctx, set, t)
		} else if t.Status() == api.StatusInReview && !t.HoldsPlan() && !t.MR.Merging {
			err = withdrawUnbuilt(ctx, set, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withdrawUnbuilt(ctx context.Context, set *task.Set, feature *task.Task) error {
	if unbuilt, err := set.Unbuilt(ctx, feature); err != nil || !unbuilt {
		return err
	}
	if err := set.StopRuns(ctx, words.New("reason.more_parts"), feature); err != nil {
		return err
	}
	feature.MR.QueuedAt, feature.BackoffUntil = nil, nil
	return set.Step(feature, task.AwaitChildren)
}

// submitBuilt submits a feature as the tracker. A rejection then goes to its planner, unless somebody has held it.
func submitBuilt(ctx context.Context, set *task.Set, feature *task.Task) error {
	if _, err := set.LoadWhole(ctx, []string{feature.Key}); err != nil {
		return err
	}
	parts, err := set.Descendants(ctx, feature)
	if err != nil {
		return err
	}
	for _, made := range append(parts, feature) {
		if planner := set.Tx.Roster.Members[made.CreatedBy]; planner != nil && planner.Kind == api.KindAgent && roster.CanWork(planner.Member, feature.Project) {
			feature.LastHolder = cmp.Or(feature.LastHolder, planner.Name)
		}
	}
	if feature.Result, err = listParts(ctx, set, feature, parts); err != nil {
		return err
	}
	return resubmit(ctx, set, feature, nil)
}

// resubmit makes a new revision of a feature, which covers all the drafts that it has by now.
func resubmit(ctx context.Context, set *task.Set, feature *task.Task, change *repository.Change) error {
	if err := attach(ctx, set.Tx, feature, nil); err != nil {
		return err
	}
	return Propose(ctx, set, feature, change)
}

// contribute follows a part whose commits or files have become its feature's.
func contribute(ctx context.Context, set *task.Set, part *task.Task) error {
	if feature := set.FeatureOf(part); feature != nil {
		return set.AddPartAuthors(ctx, part, feature)
	}
	return nil
}

// Grown records what a feature's branch now holds. Its merge request opens with the first work there, long before its review.
func Grown(ctx context.Context, set *task.Set, feature *task.Task, change repository.Change) error {
	if feature.Status() == api.StatusInReview {
		return resubmit(ctx, set, feature, &change)
	}
	opens := !feature.MR.Open()
	openMR(set, feature, change)
	if feature.MR.CI, feature.MR.Conflicts = (mr.CI{}), nil; opens {
		// The queue's record of an earlier merge request belongs to an earlier revision.
		if err := revise(ctx, set.Tx, feature); err != nil {
			return err
		}
	}
	if change.Conflict == nil {
		return nil
	}
	_, err := resolve(ctx, set, feature, change.Conflict, change.Tip)
	return err
}

// resolve gives a feature whose branch conflicts with the base's tip a subtask that merges the two.
// It reports false if one for that very tip has ended without doing so, since another would only go round in circles.
func resolve(ctx context.Context, set *task.Set, feature *task.Task, conflict *forge.Conflict, tip string) (resolving bool, err error) {
	feature.MR.Conflicts = conflict.Files
	parts, err := set.Descendants(ctx, feature)
	switch {
	case err != nil:
		return false, err
	case slices.ContainsFunc(parts, func(t *task.Task) bool { return t.Resolves != "" && !t.Status().Closed() }):
		return true, nil
	case slices.ContainsFunc(parts, func(t *task.Task) bool { return t.Resolves == tip }) || len(feature.Ancestors) >= api.MaxTaskDepth-1:
		return false, nil
	}
	base := feature.MR.BaseBranch
	text := fmt.Sprintf("%s has changed, and the branch of %s now conflicts with it. Merge origin/%[1]s in, and resolve the conflicts so that the "+
		"changes of both sides survive. Commit that as a merge: do not rebase or squash.\n\n- %[3]s", base, feature.Key, strings.Join(conflict.Files, "\n- "))
	return true, set.Tx.As(call.Tracker, func() error {
		made, err := set.Create(ctx, task.Graph{Project: feature.Project, Parent: feature.Key, Status: api.StatusTodo, Tasks: []task.New{{
			PlannedTask: api.PlannedTask{Title: call.Clip("Merge "+base+" into the branch of "+feature.Key, 300), TaskFields: api.TaskFields{
				Description: api.Set(call.Clip(strings.TrimSuffix(text, "\n\n- "), maxQuotedOutput)), Priority: api.Set(max(0, feature.Priority-1)),
			}},
		}}})
		for _, t := range made {
			t.Resolves, t.Origin, t.Gated, t.Feature = tip, feature.Source(), false, false
		}
		return err
	})
}
