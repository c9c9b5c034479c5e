package authority

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/contexts"
)

// Override is a task's own policy, for itself and what lies under it. A nil one changes nothing, and none is changed in place.
type Override struct {
	// Set is what people said. It replaces what is inherited, so it may waive.
	Set Waivers `json:"set"`
	// Floor is what models asked for. It only ever raises what is inherited.
	Floor api.PolicyPatch `json:"floor"`
}

// Waivers are a person's values, each with the place in the log at which it was given.
// One that has ended has 0 there, and counts as a floor.
type Waivers struct {
	api.PolicyPatch
	HumanApprovalsSince int64 `json:"human_approvals_since"`
	AgentApprovalsSince int64 `json:"agent_approvals_since"`
	ChecksSince         int64 `json:"checks_since"`
	CISince             int64 `json:"ci_since"`
	CIOptionalSince     int64 `json:"ci_optional_since"`
	MergeSince          int64 `json:"merge_since"`
}

// Layer is one task of a lineage.
type Layer struct {
	Override *Override
	Closed   bool
	// Placed is the place in the log at which a model last added, moved or reopened it, or 0.
	Placed int64
}

// Policy is what the last task of a lineage needs. A waiver reaches it only from a task that is
// open, or itself, and only if no model has placed it, or anything between the two, since.
func Policy(project api.Policy, lineage []Layer) api.Policy {
	policy := project
	for i, layer := range lineage {
		if layer.Override == nil {
			continue
		}
		var placed int64
		for _, below := range lineage[i+1:] {
			if placed = max(placed, below.Placed); layer.Closed {
				placed = math.MaxInt64
			}
		}
		set := layer.Override.Set
		policy = raise(raise(set.after(placed).Over(policy), set.PolicyPatch), layer.Override.Floor)
	}
	return policy
}

// Unwaived is Policy with every waiver ended, which is what a subtask needs that a model adds.
func Unwaived(project api.Policy, lineage []Layer) api.Policy {
	return Policy(project, append(slices.Clone(lineage), Layer{Placed: math.MaxInt64}))
}

// after keeps the values that were given after a place in the log.
func (w Waivers) after(place int64) api.PolicyPatch {
	return api.PolicyPatch{
		HumanApprovals: keptIf(w.HumanApprovals, w.HumanApprovalsSince > place), AgentApprovals: keptIf(w.AgentApprovals, w.AgentApprovalsSince > place),
		Checks: keptIf(w.Checks, w.ChecksSince > place), CI: keptIf(w.CI, w.CISince > place), Merge: keptIf(w.Merge, w.MergeSince > place),
		CIOptional: keptIf(w.CIOptional, w.CIOptionalSince > place),
	}
}

func keptIf[T any](value api.Patch[T], keep bool) api.Patch[T] {
	if keep {
		return value
	}
	return api.Patch[T]{}
}

func raise(policy api.Policy, floor api.PolicyPatch) api.Policy {
	return stricter(whole(policy), floor).Over(policy)
}

func whole(p api.Policy) api.PolicyPatch {
	return api.PolicyPatch{
		HumanApprovals: api.Set(p.HumanApprovals), AgentApprovals: api.Set(p.AgentApprovals),
		Checks: api.Set(p.Checks), CI: api.Set(p.CI), CIOptional: api.Set(p.CIOptional), Merge: api.Set(p.Merge),
	}
}

// stricter asks for all that either does. A squash is the stricter merge, since it lands nothing but what was shown.
func stricter(a, b api.PolicyPatch) api.PolicyPatch {
	most := func(x, y int) int { return max(x, y) }
	return api.PolicyPatch{
		HumanApprovals: either(a.HumanApprovals, b.HumanApprovals, most),
		AgentApprovals: either(a.AgentApprovals, b.AgentApprovals, most),
		Checks:         either(a.Checks, b.Checks, func(x, y []string) []string { return append(slices.Clip(x), without(y, x)...) }),
		CI:             either(a.CI, b.CI, func(x, y bool) bool { return x || y }),
		CIOptional:     either(a.CIOptional, b.CIOptional, contexts.Common),
		Merge: either(a.Merge, b.Merge, func(x, y string) string {
			if y == api.MergeSquash {
				return y
			}
			return x
		}),
	}
}

func either[T any](a, b api.Patch[T], join func(T, T) T) api.Patch[T] {
	switch {
	case a.Has() && b.Has():
		return api.Set(join(a.Value, b.Value))
	case b.Has():
		return b
	}
	return keptIf(a, a.Has())
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// lower reports a policy that asks for less than another in any way.
func lower(policy, than api.Policy) bool {
	return !reflect.DeepEqual(raise(policy, whole(than)), policy)
}

// Shown is the override as the API has it.
func (o *Override) Shown() *api.PolicyPatch {
	if o == nil {
		return nil
	}
	return new(stricter(o.Set.PolicyPatch, o.Floor))
}

// ShownWithoutFloor is what people said in the override.
func (o *Override) ShownWithoutFloor() *api.PolicyPatch {
	if o == nil {
		return nil
	}
	return (&Override{Set: o.Set}).orNil().Shown()
}

// AsksApproval reports an override in which a person has asked for approvals.
func (o *Override) AsksApproval() bool {
	return o != nil && o.Set.HumanApprovals.Value+o.Set.AgentApprovals.Value > 0
}

// AsksMore reports an override in which a person has asked for more than a policy does.
func (o *Override) AsksMore(than api.Policy) bool {
	return o != nil && lower(than, o.Set.Over(than))
}

// ShownFloor is what models asked for in the override.
func (o *Override) ShownFloor() *api.PolicyPatch {
	if o == nil {
		return nil
	}
	return (&Override{Floor: o.Floor}).orNil().Shown()
}

// HasEnded reports an override with a person's value that waives nothing any more.
func (o *Override) HasEnded() bool { return o != nil && differ(o.Set.after(0), o.Set.after(-1)) }

// Given returns the override after a person's patch at a place in the log. That replaces the floor under the same fields.
func (o *Override) Given(patch api.Patch[api.PolicyPatch], place int64) *Override {
	if patch.Null {
		return nil
	}
	next, p := *cmp.Or(o, &Override{}), patch.Value
	next.Set.PolicyPatch = next.Set.Merged(p)
	next.Floor = api.PolicyPatch{
		HumanApprovals: keptIf(next.Floor.HumanApprovals, !p.HumanApprovals.Given), AgentApprovals: keptIf(next.Floor.AgentApprovals, !p.AgentApprovals.Given),
		Checks: keptIf(next.Floor.Checks, !p.Checks.Given), CI: keptIf(next.Floor.CI, !p.CI.Given), Merge: keptIf(next.Floor.Merge, !p.Merge.Given),
		CIOptional: keptIf(next.Floor.CIOptional, !p.CIOptional.Given),
	}
	for since, given := range map[*int64]bool{
		&next.Set.HumanApprovalsSince: p.HumanApprovals.Has(), &next.Set.AgentApprovalsSince: p.AgentApprovals.Has(),
		&next.Set.ChecksSince: p.Checks.Has(), &next.Set.CISince: p.CI.Has(), &next.Set.MergeSince: p.Merge.Has(),
		&next.Set.CIOptionalSince: p.CIOptional.Has(),
	} {
		if given {
			*since = place
		}
	}
	return next.orNil()
}

// Raised returns the override after a model's patch, which takes nothing away.
func (o *Override) Raised(patch api.PolicyPatch) *Override {
	next := *cmp.Or(o, &Override{})
	next.Floor = stricter(next.Floor, patch)
	return next.orNil()
}

// Ended returns an override that still asks for all that o does, but waives nothing.
func (o *Override) Ended() *Override {
	if o == nil {
		return nil
	}
	set := o.Set.PolicyPatch
	next := Override{Floor: o.Floor, Set: Waivers{PolicyPatch: api.PolicyPatch{
		HumanApprovals: keptIf(set.HumanApprovals, set.HumanApprovals.Value > 0), AgentApprovals: keptIf(set.AgentApprovals, set.AgentApprovals.Value > 0),
		Checks: keptIf(set.Checks, len(set.Checks.Value) > 0), CI: keptIf(set.CI, set.CI.Value),
		Merge: keptIf(set.Merge, set.Merge.Value == api.MergeSquash), CIOptional: set.CIOptional,
	}}}
	return next.orNil()
}

// Settled returns the override after a person has kept or dropped a check of its floor. With no such check it returns o itself.
func (o *Override) Settled(check string, keep bool) *Override {
	if o == nil || !slices.Contains(o.Floor.Checks.Value, check) {
		return o
	}
	next, rest := *o, without(o.Floor.Checks.Value, []string{check})
	next.Floor.Checks = keptIf(api.Set(rest), len(rest) > 0)
	if keep {
		if !next.Set.Checks.Has() {
			next.Set.ChecksSince = 0 // it joins the inherited checks, and waives none
		}
		next.Set.PolicyPatch = stricter(next.Set.PolicyPatch, api.PolicyPatch{Checks: api.Set([]string{check})})
	}
	return next.orNil()
}

// Skipping returns the override with more patterns in each ci_optional that it has. With none it returns o itself.
func (o *Override) Skipping(patterns []string) *Override {
	if o == nil || !o.Shown().CIOptional.Has() {
		return o
	}
	next := *o
	for _, list := range []*api.Patch[[]string]{&next.Set.CIOptional, &next.Floor.CIOptional} {
		if list.Has() {
			list.Value = contexts.Join(list.Value, patterns)
		}
	}
	return &next
}

func (o *Override) orNil() *Override {
	if reflect.ValueOf(*o.Shown()).IsZero() {
		return nil
	}
	return o
}

// NamedByPerson reports a check that a person has put in the project's policy, or in that of a task of the
// lineage. A check is any of a runner's commands, so one that only a model has named must not run.
func NamedByPerson(check string, project api.Policy, lineage []Layer) bool {
	return slices.Contains(project.Checks, check) || slices.ContainsFunc(lineage, func(l Layer) bool {
		return l.Override != nil && slices.Contains(l.Override.Set.Checks.Value, check)
	})
}
