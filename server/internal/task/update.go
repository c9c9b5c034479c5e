package task

import (
	"context"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

func (r *Rules) assign(ctx context.Context, tx *call.Tx, in api.TaskAssignInput) (api.Task, error) {
	return r.update(ctx, tx, api.TaskUpdateInput{Task: in.Task, TaskFields: api.TaskFields{Assignee: in.Assignee}})
}

func (r *Rules) update(ctx context.Context, tx *call.Tx, in api.TaskUpdateInput) (api.Task, error) {
	t, err := Find(ctx, tx, in.Task)
	if err != nil {
		return api.Task{}, err
	}
	before := &Task{Task: t.Task}
	if err := r.edit(ctx, tx, t, before, in); err != nil {
		return api.Task{}, err
	}
	if in.Assignee.Value != "" {
		if t.Status == api.StatusBacklog && !t.Draft {
			t.Status = api.StatusTodo
		}
		if t.Holder != "" && t.Holder != t.Assignee {
			if err := r.StopRuns(ctx, tx, t, "reassigned to "+t.Assignee); err != nil {
				return api.Task{}, err
			}
		}
	}
	if in.Assignee.Given {
		t.ReservedUntil = nil
	}
	if err := r.reviseAround(ctx, tx, t, before); err != nil {
		return api.Task{}, err
	}
	return r.saveAndShow(ctx, tx, t)
}

func (r *Rules) saveAndShow(ctx context.Context, tx *call.Tx, t *Task) (api.Task, error) {
	err := r.Save(ctx, tx, t)
	if err == nil {
		err = tx.Settle(ctx)
	}
	return Show(tx, t), err
}

// edit applies the fields, within the actor's rights.
func (r *Rules) edit(ctx context.Context, tx *call.Tx, t, before *Task, in api.TaskUpdateInput) error {
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	if err != nil {
		return err
	}
	ownDraft := t.Draft && splitBy(tx.Actor, ancestors) != nil
	if !ownDraft {
		if err := tx.Actor.Need(api.LevelManager, "edit anything but the drafts of a task that you hold"); err != nil {
			return err
		}
	}
	if in.Version != 0 && in.Version != t.Version {
		return api.Errorf(api.CodeConflict, "%s has changed since version %d and is now at %d; read it again", t.Key, in.Version, t.Version)
	}
	if err := t.Changeable(); err != nil {
		return err
	}
	required, err := Policy(ctx, tx, t)
	if err != nil {
		return err
	}
	if err := setFields(tx, t, in.Title, in.TaskFields); err != nil {
		return err
	}
	if err := r.relink(ctx, tx, t, in.TaskFields, ancestors); err != nil {
		return err
	}
	if t.Parent != before.Parent {
		if err := gateUnderParent(ctx, tx, t, in.TaskFields); err != nil {
			return err
		}
	}
	if in.Attachments.Given {
		t.touched = true
		if err := SetFiles(ctx, tx, t, Attachment, in.Attachments.Value); err != nil {
			return err
		}
	}
	if !ownDraft && changesPlan(t, before) {
		if err := mayChangePlan(tx.Actor, ancestors); err != nil {
			return err
		}
	}
	if err := mayWeaken(ctx, tx, t, before, required); err != nil {
		return err
	}
	t.LockedDependsOn = slices.DeleteFunc(slices.Clone(t.LockedDependsOn), func(key string) bool { return !slices.Contains(t.DependsOn, key) })
	return nil
}

// relink changes the dependencies and the parent.
func (r *Rules) relink(ctx context.Context, tx *call.Tx, t *Task, in api.TaskFields, former []*Task) error {
	if in.DependsOn.Given {
		keys := []string{}
		for _, name := range in.DependsOn.Value {
			// A dependency in a project that the actor cannot see may be kept.
			if !slices.Contains(t.DependsOn, name) {
				dependency, err := findRelative(ctx, tx, "depends_on", name)
				if err != nil {
					return err
				}
				name = dependency.Key
			}
			if !slices.Contains(keys, name) {
				keys = append(keys, name)
			}
		}
		t.DependsOn = keys
	}
	if in.Parent.Given {
		if t.Parent = ""; in.Parent.Value != "" {
			parent, err := findRelative(ctx, tx, "parent", in.Parent.Value)
			if err != nil {
				return err
			}
			t.Parent = parent.Key
		}
	}
	moved := t.Parent != t.stored.Parent
	if moved {
		if err := setAncestors(ctx, tx, t); err != nil {
			return err
		}
	}
	if moved || !slices.Equal(t.DependsOn, t.stored.DependsOn) {
		if err := refuseCycle(ctx, tx, []*Task{t}); err != nil {
			return err
		}
	}
	if moved {
		return r.carryOver(ctx, tx, t, former)
	}
	return nil
}

// carryOver judges a task's new place, and takes its descendants along.
func (r *Rules) carryOver(ctx context.Context, tx *call.Tx, t *Task, former []*Task) error {
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	if err != nil {
		return err
	}
	if err := mayLeave(tx.Actor, t, former); err != nil {
		return err
	}
	staysDraft := t.Draft && splitBy(tx.Actor, ancestors) != nil
	if !staysDraft {
		if err := tx.Actor.Need(api.LevelManager, "move a task out of what you hold"); err != nil {
			return err
		}
		if t.Status != api.StatusBacklog && slices.ContainsFunc(ancestors, func(a *Task) bool { return a.Draft }) {
			return api.Errorf(api.CodeConflict, "%s is a draft, and can have only backlog tasks under it", t.Parent)
		}
		t.Draft = false
		if err := mayPlace(tx.Actor, t, ancestors); err != nil {
			return err
		}
	}
	descendants, err := Descendants(ctx, tx, t)
	if err != nil {
		return err
	}
	for _, d := range descendants {
		if err := setAncestors(ctx, tx, d); err != nil {
			return err
		}
		if err := r.Save(ctx, tx, d); err != nil {
			return err
		}
	}
	return nil
}

// changesPlan tells what a task is to do from how it is routed and labelled.
func changesPlan(t, before *Task) bool {
	return t.Title != before.Title || t.Description != before.Description || t.Acceptance != before.Acceptance ||
		t.Parent != before.Parent || !slices.Equal(t.DependsOn, before.DependsOn) || !reflect.DeepEqual(t.Command, before.Command) || t.touched
}

// reviseAround renews the revisions that cover what changed in t.
func (r *Rules) reviseAround(ctx context.Context, tx *call.Tx, t, before *Task) error {
	if t.Status == api.StatusInReview && t.Acceptance != before.Acceptance {
		if err := r.Revise(ctx, tx, t); err != nil {
			return err
		}
	}
	if !changesPlan(t, before) && t.Gated == before.Gated && reflect.DeepEqual(t.Policy, before.Policy) {
		return nil
	}
	if t.Parent != before.Parent {
		if err := r.revisePlans(ctx, tx, before); err != nil {
			return err
		}
	}
	return r.revisePlans(ctx, tx, t)
}

// revisePlans renews the revision of each ancestor in review whose plan includes t.
func (r *Rules) revisePlans(ctx context.Context, tx *call.Tx, t *Task) error {
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	if err != nil {
		return err
	}
	for _, ancestor := range ancestors {
		if ancestor.Status != api.StatusInReview || (!t.Draft && !ancestor.Gated) {
			continue
		}
		if err := r.Revise(ctx, tx, ancestor); err != nil {
			return err
		}
		if err := r.Save(ctx, tx, ancestor); err != nil {
			return err
		}
	}
	return nil
}
