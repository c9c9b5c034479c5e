package task

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
)

// Update edits a task within the actor's rights. It must have been loaded whole if its texts are to change.
func (s *Set) Update(ctx context.Context, t *Task, in api.TaskUpdateInput) error {
	relayed := in.OnBehalfOf != "" || s.Tx.Actor.Kind == api.KindBridge
	if relayed {
		if err := s.mayRelay(ctx, t, in); err != nil {
			return err
		}
	}
	if same, err := s.sameAttachments(ctx, t, in.Attachments); err != nil {
		return err
	} else if same {
		in.Attachments = api.Patch[[]string]{}
	}
	before := &Task{State: t.State, Texts: t.Texts}
	was := s.subject(before)
	if err := authority.MayEdit(s.Tx.Actor, was, in); err != nil && !relayed {
		return err
	}
	s.Touch(t)
	if err := s.edit(ctx, t, before, was, in); err != nil {
		return err
	}
	if in.Assignee.Value != "" {
		if err := s.assigned(ctx, t); err != nil {
			return err
		}
	}
	if in.Assignee.Given || t.Profile != before.Profile {
		t.ReservedUntil = nil
	}
	edit := authority.Edit{Before: was, After: s.subject(t), Input: in.TaskFields}
	return s.outdateAround(ctx, t, before, edit.AltersPlan() || (before.status == backlog && t.status == todo))
}

// MayUpdate is what Update asks of a person before it looks at the new values.
func (s *Set) MayUpdate(t *Task, in api.TaskUpdateInput) error {
	return cmp.Or(authority.MayEdit(s.Tx.Actor, s.subject(t), in), t.Changeable())
}

func (s *Set) assigned(ctx context.Context, t *Task) error {
	switch {
	case t.status == backlog && !t.Draft:
		return cmp.Or(s.may(ctx, authority.Start, t), s.Step(t, Start))
	case t.Holder != "" && t.Holder != t.Assignee:
		return s.StopRuns(ctx, words.New("reason.reassigned", "member", t.Assignee), t)
	}
	return nil
}

func (s *Set) edit(ctx context.Context, t, before *Task, was authority.Subject, in api.TaskUpdateInput) error {
	if in.Version != 0 && in.Version != t.Version {
		return words.Refuse(api.CodeConflict, "task.stale", "task", t.Key, "version", in.Version, "current", t.Version)
	}
	if err := cmp.Or(t.Changeable(), s.unchanged(ctx, t, in)); err != nil {
		return err
	}
	if err := setFields(s.Tx, t, in.Title, in.TaskFields); err != nil {
		return err
	}
	if err := setPolicy(s.Tx, t, in.Policy, authority.Binds(s.Tx.Actor)); err != nil {
		return err
	}
	begun, err := s.relink(ctx, t, &before.State, in.TaskFields)
	if err != nil {
		return err
	}
	if t.Draft && !authority.Binds(s.Tx.Actor) && !reflect.DeepEqual(t.Command, before.Command) {
		t.Placed = 0 // it is now a person's command, which no model's submission releases
	}
	if t.Parent != before.Parent {
		s.markPlaced(t)
		s.gateUnderParent(t, in.TaskFields)
	}
	edit := authority.Edit{Before: was, After: s.subject(t), Input: in.TaskFields, Reframes: begun}
	if err := s.mayEdit(ctx, edit); err != nil {
		return err
	}
	if authority.Binds(s.Tx.Actor) && edit.Rewords() {
		s.endWaivers(t)
	}
	if t.Parent != before.Parent {
		if err := s.carryOver(ctx, t, &before.State); err != nil {
			return err
		}
	}
	if before.Acceptance != "" && t.Acceptance == "" {
		s.Reshape(t.Key)
	}
	if in.Attachments.Given {
		t.Announce()
		if err := SetFiles(ctx, s.Tx, t, Attachment, in.Attachments.Value); err != nil {
			return err
		}
	}
	if !authority.OwnDraft(s.Tx.Actor, was) && changesPlan(t, before) {
		return s.underChangeable(before)
	}
	return nil
}

// relink changes the dependencies and the parent, and refuses a cycle. begun is as reframe has it.
func (s *Set) relink(ctx context.Context, t *Task, before *State, in api.TaskFields) (begun bool, err error) {
	if in.DependsOn.Given {
		if t.Dependencies, err = s.resolveDependencies(ctx, given(t.Dependencies), in.DependsOn.Value); err != nil {
			return false, err
		}
	}
	if in.Parent.Given {
		if t.Parent = ""; in.Parent.Value != "" {
			parent, err := s.relative(ctx, "parent", in.Parent.Value)
			if err != nil {
				return false, err
			}
			t.Parent = parent.Key
		}
	}
	if t.Parent != before.Parent {
		if err := s.setAncestors(t); err != nil {
			return false, err
		}
	}
	s.index(t, before)
	return s.reframe(ctx, t, before)
}

func (s *Set) resolveDependencies(ctx context.Context, kept []Dependency, names []string) (resolved []Dependency, err error) {
	position := func(among []Dependency, key string) int {
		return slices.IndexFunc(among, func(d Dependency) bool { return d.Key == key })
	}
	// A dependency in a project that the actor cannot see may be kept.
	if err := s.preload(ctx, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return position(kept, name) >= 0 })); err != nil {
		return nil, err
	}
	for _, name := range names {
		d := Dependency{Key: name}
		if position(kept, name) < 0 {
			other, err := s.relative(ctx, "depends_on", name)
			if err != nil {
				return nil, err
			}
			d = Dependency{Key: other.Key, Status: other.status}
		}
		if at := position(kept, d.Key); at >= 0 {
			d = kept[at]
		}
		if position(resolved, d.Key) < 0 {
			resolved = append(resolved, d)
		}
	}
	return resolved, nil
}

// carryOver judges a task's new place, and takes its descendants along.
func (s *Set) carryOver(ctx context.Context, t *Task, before *State) (err error) {
	moved := s.subject(t)
	ownDraft := authority.OwnDraft(s.Tx.Actor, moved)
	if err := cmp.Or(authority.MayMove(s.Tx.Actor, moved), s.mayAddUnder(ctx, t, ownDraft)); err != nil {
		return err
	}
	// It may bring a waiver of its own, or need no approval at all.
	if s.leave(before); !t.Draft || !t.plainWork() || t.Override != nil || t.has.children {
		s.Reshape(t.Parent)
	}
	if !ownDraft {
		if t.status != backlog && slices.ContainsFunc(moved.Ancestors, func(a authority.Task) bool { return a.Draft }) {
			return words.Refuse(api.CodeConflict, "task.draft_children", "task", t.Parent)
		}
		if t.Draft, err = s.settleUnder(t); err != nil {
			return err
		}
	}
	descendants, err := s.Descendants(ctx, t)
	for i := 0; i < len(descendants) && err == nil; i++ {
		err = s.setAncestors(descendants[i])
	}
	return s.Tx.As(call.Tracker, func() error {
		s.Touch(descendants...)
		return err
	})
}

// DropCancelled removes, from the tasks and their ancestors, their dependencies on a cancelled task and on those cancelled under it.
func (s *Set) DropCancelled(ctx context.Context, tasks []*Task, key string) error {
	if err := s.loadCancelledDependencies(ctx, tasks); err != nil {
		return err
	}
	if err := s.loadImplying(ctx, tasks); err != nil {
		return err
	}
	var owners []*Task
	kept := map[*Task][]string{}
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			rest := State{Dependencies: slices.DeleteFunc(slices.Clone(owner.Dependencies), func(d Dependency) bool {
				other := s.byKey[d.Key]
				return other != nil && s.abandoned(other, owner) && (d.Key == key || slices.Contains(other.Ancestors, key))
			})}
			if len(rest.Dependencies) < len(owner.Dependencies) && kept[owner] == nil {
				owners, kept[owner] = append(owners, owner), rest.DependsOn()
			}
		}
	}
	err := s.may(ctx, authority.DropDependency, owners...) // all at once, which spares each edit its own search
	for i := 0; i < len(owners) && err == nil; i++ {
		err = s.Update(ctx, owners[i], api.TaskUpdateInput{TaskFields: api.TaskFields{DependsOn: api.Set(kept[owners[i]])}})
	}
	return err
}

// changesPlan tells what a task is to do from how it is routed and labelled.
func changesPlan(t, before *Task) bool {
	return t.Title != before.Title || t.Description != before.Description || t.Acceptance != before.Acceptance || t.announce ||
		t.Parent != before.Parent || !slices.Equal(t.Dependencies, before.Dependencies) || !reflect.DeepEqual(t.Command, before.Command)
}

// outdateAround marks the revisions that cover what changed in t.
func (s *Set) outdateAround(ctx context.Context, t, before *Task, altersPlan bool) error {
	if t.status == inReview && (t.Acceptance != before.Acceptance || t.Gated && (altersPlan || !before.Gated)) {
		if err := s.outdate(ctx, t); err != nil {
			return err
		}
	}
	if !altersPlan && !changesPlan(t, before) && t.Gated == before.Gated && reflect.DeepEqual(t.Override, before.Override) {
		return nil
	}
	if err := s.outdatePlans(ctx, &before.State); err != nil {
		return err
	}
	return s.outdatePlans(ctx, &t.State)
}

// outdatePlans marks the revision of each ancestor in review whose plan includes t.
func (s *Set) outdatePlans(ctx context.Context, t *State) error {
	for _, ancestor := range s.ancestors(t) {
		if ancestor.status == inReview && (t.Draft || ancestor.Gated) {
			if err := s.outdate(ctx, ancestor); err != nil {
				return err
			}
		}
	}
	return nil
}

// outdate voids the verdicts so far. Review gives the task a new revision when the set is saved.
func (s *Set) outdate(ctx context.Context, t *Task) error {
	if err := t.Changeable(); err != nil {
		return err
	}
	t.outdated = true
	s.Touch(t)
	return s.StopRuns(ctx, words.New("reason.revised"), t)
}
