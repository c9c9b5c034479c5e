package review

import (
	"context"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// Revertible finds a task whose merge may be undone.
func Revertible(ctx context.Context, set *task.Set, key string) (*task.Task, error) {
	if !set.Tx.Actor.Human() {
		return nil, words.Refuse(api.CodeForbidden, "revert.person_only")
	}
	t, err := set.Find(ctx, key)
	if err != nil {
		return nil, err
	}
	if err := LoadReverts(ctx, set, []*task.Task{t}); err != nil {
		return nil, err
	}
	return t, MayRevert(set, t)
}

// LoadReverts adds to the set the tasks that were made to undo these, which MayRevert looks at.
func LoadReverts(ctx context.Context, set *task.Set, tasks []*task.Task) error {
	var keys []string
	for _, t := range tasks {
		if t.RevertedBy != "" {
			keys = append(keys, t.RevertedBy)
		}
	}
	_, err := set.Load(ctx, keys)
	return err
}

// MayRevert refuses a task that has no merge to undo.
func MayRevert(set *task.Set, t *task.Task) error {
	if t.MR.State != api.MRMerged {
		return words.Refuse(api.CodeConflict, "revert.nothing_merged", "task", t.Key)
	}
	if feature := set.FeatureOf(t); feature != nil && feature.Status() == api.StatusCancelled && t.MR.IntoFeature() {
		return words.Refuse(api.CodeConflict, "revert.feature_cancelled", "task", t.Key, "feature", feature.Key)
	}
	// One that is done may have been reverted in turn, which the repository shows.
	if other := set.Loaded(t.RevertedBy); other != nil && !other.Status().Closed() {
		return words.Refuse(api.CodeConflict, "revert.under_way", "task", t.Key, "other", other.Key)
	}
	return nil
}

// Revert makes the task that undoes t. With a change it is in review at once, approved by the actor. Without, it is work for an agent.
func Revert(ctx context.Context, set *task.Set, t *task.Task, in api.TaskRevertInput, change *repository.Change) (api.Task, error) {
	description := in.Reason
	if change == nil {
		description += fmt.Sprintf("\n\nUndo the change of %s, which merged as the commit %s, and keep all that came after it. "+
			"It does not revert cleanly, so resolve the conflicts by hand. mr_diff shows what %[1]s changed.", t.Key, t.MR.MergeCommit)
	}
	planned := api.PlannedTask{Title: call.Clip("Revert "+t.Key+": "+t.Title, 300), TaskFields: api.TaskFields{
		Description: api.Set(description), Priority: api.Set(0), Gated: api.Set(false), Feature: api.Set(false),
	}}
	made, err := set.Create(ctx, task.Graph{Project: t.Project, Parent: featureKey(set, t), Status: api.StatusTodo, Tasks: []task.New{{PlannedTask: planned}}})
	if err != nil {
		return api.Task{}, err
	}
	undoing := made[0]
	undoing.Reverts, t.RevertedBy = t.Key, undoing.Key
	set.Touch(t)
	// It has to be stored before it can have a revision. No other write sees it in between.
	if err := Save(ctx, set); err != nil {
		return api.Task{}, err
	}
	if change != nil {
		if err := submitRevert(ctx, set, undoing, in.Reason, change); err != nil {
			return api.Task{}, err
		}
	}
	if in.Reopen {
		if err := sendBack(ctx, set, t, in.Reason); err != nil {
			return api.Task{}, err
		}
	}
	return SaveAndShow(ctx, set, undoing)
}

func submitRevert(ctx context.Context, set *task.Set, undoing *task.Task, reason string, change *repository.Change) error {
	undoing.Result = "Reverts " + undoing.Reverts + ". " + reason
	if err := Propose(ctx, set, undoing, change); err != nil {
		return err
	}
	if err := reviewdb.New(set.Tx.Later()).RevisionSetMechanical(ctx, undoing.Revision); err != nil {
		return err
	}
	return give(ctx, set, undoing, api.Review{Member: set.Tx.Actor.Name, Verdict: api.Approve}, "")
}

// sendBack reopens a task for after its revert, with the reason as a rejection, which its next run reads.
func sendBack(ctx context.Context, set *task.Set, t *task.Task, reason string) error {
	if t.Status() != api.StatusDone {
		return words.Refuse(api.CodeConflict, "revert.not_done", "task", t.Key, "status", words.Status(t.Status()))
	}
	comment := words.New("returned.reverted", "reason", reason, "task", t.RevertedBy)
	if t.Feature && set.FeatureOf(t) == nil {
		comment = words.Plain(reason) // its work comes back to its branch
	}
	rejection := api.Review{Member: set.Tx.Actor.Name, Verdict: api.Reject, Comment: comment.String(), Wording: comment.Wording()}
	if err := tell(ctx, set, t, &rejection, ""); err != nil {
		return err
	}
	if err := set.Move(ctx, t, api.StatusTodo); err != nil {
		return err
	}
	set.Reserve(t)
	return set.Update(ctx, t, api.TaskUpdateInput{TaskFields: api.TaskFields{DependsOn: api.Set(append(t.DependsOn(), t.RevertedBy))}})
}

// SentBackBy returns the feature that a task reverts, if it is open again and has nothing on its branch yet.
func SentBackBy(ctx context.Context, set *task.Set, undoing *task.Task) (*task.Task, error) {
	found, err := set.Load(ctx, []string{undoing.Reverts})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	if t := found[0]; set.IsFeature(t) && !t.Status().Closed() && t.RevertedBy == undoing.Key && t.MR.State == api.MRMerged {
		return t, nil
	}
	return nil, nil
}

// Restored records that a feature's branch holds again what a revert has taken out of the base, or with no change that it does not.
func Restored(ctx context.Context, set *task.Set, undoing *task.Task, change *repository.Change) error {
	feature, err := SentBackBy(ctx, set, undoing)
	if err != nil || feature == nil {
		return err
	}
	if change == nil {
		set.Tx.Notice(feature.Project, feature.Key, words.New("notice.feature_unrestored", "task", undoing.Key))
		return nil
	}
	set.Tx.Notice(feature.Project, feature.Key, words.New("notice.feature_restored", "task", undoing.Key))
	set.Touch(feature)
	return Grown(ctx, set, feature, *change)
}
