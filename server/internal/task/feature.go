package task

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// A feature owns the branch of its merge request. The tasks under it are its parts: they start from that branch
// and merge into it, and the whole then goes to the base as one revision. A task with a command is never a part.

// labelFeatureSubtasks makes a feature of each new child of the task that has it.
const labelFeatureSubtasks = "feature-subtasks"

// ownsBranch reports a task that is a feature unless one above it is. A cancelled one keeps what was merged into it.
func (t *State) ownsBranch() bool { return t.Feature && !t.landed && t.status != done }

// featureAbove returns the outermost feature among a task's ancestors, or nil.
func (s *Set) featureAbove(t *State) *Task {
	for _, key := range t.Ancestors {
		if ancestor := s.byKey[key]; ancestor.ownsBranch() {
			return ancestor
		}
	}
	return nil
}

// FeatureOf returns the feature that a task is a part of, or nil.
func (s *Set) FeatureOf(t *Task) *Task {
	if t.Command != nil {
		return nil
	}
	return s.featureAbove(&t.State)
}

// IsFeature reports a task whose branch the tasks under it merge into.
func (s *Set) IsFeature(t *Task) bool { return t.ownsBranch() && s.featureAbove(&t.State) == nil }

// Target names the branch that a task merges into. Its project must have a repository.
func (s *Set) Target(t *Task) string {
	if feature := s.FeatureOf(t); feature != nil {
		return mr.Branch(feature.Key)
	}
	return s.Tx.Roster.Projects[t.Project].Repo.BaseBranch
}

// aim turns the merge request of a task that has entered or left a feature to its new target. The task is
// judged in the same write, so no request is accepted for the base under the policy of a part.
func (s *Set) aim(t *Task) {
	if !t.MR.Open() || t.MR.Merging || (!t.MR.IntoFeature() && s.FeatureOf(t) == nil) {
		return
	}
	if target := s.Target(t); target != t.MR.BaseBranch {
		t.MR.BaseBranch, t.MR.QueuedAt = target, nil
		s.AnnounceMR(t, api.EventMRUpdated)
	}
}

// tellFeatures touches the features above a task that has opened, closed or moved. They wait for more than their children.
func (s *Set) tellFeatures(t *Task, before *State) {
	if t.ownsBranch() && before.status == backlog && t.status == todo && t.MR.Open() {
		t.childClosed = true // its parts may have finished while it was parked
	}
	flipped := t.status.Closed() != before.status.Closed()
	if !flipped && t.Draft == before.Draft && t.Parent == before.Parent && t.Command == before.Command && slices.Equal(t.Dependencies, before.Dependencies) {
		return
	}
	if left := s.featureAbove(before); left != nil {
		s.Touch(left)
	}
	if feature := s.featureAbove(&t.State); feature != nil {
		feature.childClosed = feature.childClosed || (flipped && t.status.Closed() && !before.Draft)
		feature.workLeft = feature.workLeft && (!flipped || t.status != done || t.Outcome == OutcomeSkipped)
		s.Touch(feature)
	}
}

// Built reports a feature whose parts have closed and that needs no verification, and forgets it.
func (t *Task) Built() (built bool) {
	built, t.built = t.built, false
	return built
}

// Land ends a feature's hold on what lies under it, once its branch has merged.
func (t *Task) Land() { t.landed = t.Feature }

// CopyIsFeature is false for an open feature that has landed, which holds nothing back any more. Its copy would have to land again.
func (t *Task) CopyIsFeature() bool { return t.ownsBranch() || (t.Feature && t.status == done) }

// passUp makes a part's feature need the people's approvals that the part was spared.
// It might ask for fewer, since a waiver does not reach the tasks that a model adds later.
func (s *Set) passUp(part *Task) {
	feature := s.FeatureOf(part)
	if feature == nil || part.Advice {
		return
	}
	if owed := authority.Policy(s.layers(part)).HumanApprovals; owed > s.Policy(part).HumanApprovals && owed > s.Policy(feature).HumanApprovals {
		feature.Override = feature.Override.Raised(api.PolicyPatch{HumanApprovals: api.Set(owed)})
		s.Touch(feature)
	}
}

// AddPartAuthors records that those who worked on a part have worked on its feature, and so may not approve it.
func (s *Set) AddPartAuthors(ctx context.Context, part, feature *Task) error {
	return taskdb.New(s.Tx.Later()).PullAuthorsCopy(ctx, feature.Key, part.Key)
}

// HoldsPlan reports a gated task whose plan no person has approved.
func (t *Task) HoldsPlan() bool { return t.holdsPlan() }
