package task

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
)

// Policy is the project's policy, overridden by each ancestor's and then the task's own.
// People approve a feature as a whole, so its parts need only those of their approvals that were asked for inside it.
func (s *Set) Policy(t *Task) api.Policy {
	project, layers := s.layers(t)
	policy := authority.Policy(project, layers)
	if feature := s.FeatureOf(t); feature != nil {
		policy.HumanApprovals = authority.Policy(api.Policy{}, layers[len(feature.Ancestors)+1:]).HumanApprovals
	}
	return policy
}

// MayRunCheck reports whether a runner may execute one of the checks of a task's policy.
func (s *Set) MayRunCheck(t *Task, name string) bool {
	project, layers := s.layers(t)
	return authority.NamedByPerson(name, project, layers)
}

func (s *Set) layers(t *Task) (project api.Policy, layers []authority.Layer) {
	for _, owner := range s.lineage(t) {
		layers = append(layers, authority.Layer{Override: owner.Override, Closed: owner.status.Closed(), Placed: owner.Placed})
	}
	return s.Tx.Roster.Projects[t.Project].Policy, layers
}

// needsVerdict reports a policy under which work with no commits must be approved or checked.
func (s *Set) needsVerdict(t *Task) bool {
	policy := s.Policy(t)
	return policy.HumanApprovals+policy.AgentApprovals > 0 || (len(policy.Checks) > 0 && s.Tx.Roster.Projects[t.Project].Repo == nil)
}

// place is this write's place in the log. Writes that place tasks or give waivers under one root run one at a time, so it orders them.
func place(tx *call.Tx) int64 { return tx.Position.Head + 1 }

// markPlaced keeps the waivers that exist by now from a task that a model adds, moves or reopens.
func (s *Set) markPlaced(t *Task) {
	if authority.Binds(s.Tx.Actor) {
		t.Placed = place(s.Tx)
	}
}

// endWaivers follows a model's rewording. None applies to the task now, but a person's value becomes one when the project is made stricter.
func (s *Set) endWaivers(t *Task) {
	if slices.ContainsFunc(s.ancestors(&t.State), func(a *Task) bool { return a.Override != nil }) {
		s.markPlaced(t)
	}
	t.Override = t.Override.Ended()
}

// setPolicy applies a patch as a person's word, or as a floor.
func setPolicy(tx *call.Tx, t *Task, patch api.Patch[api.PolicyPatch], floor bool) (err error) {
	if patch.Value.Checks.Has() {
		patch.Value.Checks.Value, err = call.Names("policy.checks", patch.Value.Checks.Value)
	}
	if patch.Value.CIOptional.Has() && err == nil {
		patch.Value.CIOptional.Value, err = contexts.Patterns(patch.Value.CIOptional.Value)
	}
	switch {
	case !patch.Given:
	case floor:
		t.Override = t.Override.Raised(patch.Value)
	default:
		t.Override = t.Override.Given(patch, place(tx))
	}
	return err
}

// SettleCheck is a person's word on a check that only a model has named: the tasks keep it, or go without.
func (s *Set) SettleCheck(tasks []*Task, name string, keep bool) {
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			if settled := owner.Override.Settled(name, keep); settled != owner.Override {
				owner.Override = settled
				s.Touch(owner)
			}
		}
	}
}

// AllowSkips lets a project's new ci_optional patterns reach tasks whose own lists, or their ancestors', would keep them out.
func (s *Set) AllowSkips(tasks []*Task, patterns []string) {
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			if wider := owner.Override.Skipping(patterns); wider != owner.Override {
				owner.Override = wider
				s.Touch(owner)
			}
		}
	}
}
