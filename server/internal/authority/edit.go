package authority

import (
	"maps"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
)

// Edit is a task before and after its settings were applied. A new task has an empty Before, but for the policy that it inherits.
type Edit struct {
	Before, After Subject
	Input         api.TaskFields
	// Reframes says that work which has begun would now merge into another feature's branch, or into none.
	Reframes bool
}

// changes says what a change to each of a task's settings comes to. A value that is sent again is no act.
var changes = map[string]func(Edit) []Act{
	"title":       func(e Edit) []Act { return e.rewording(e.After.Title != e.Before.Title) },
	"description": func(e Edit) []Act { return e.rewording(differ(e.After.Description, e.Before.Description)) },
	"acceptance":  func(e Edit) []Act { return e.rewording(differ(e.After.Acceptance, e.Before.Acceptance)) },
	"attachments": func(e Edit) []Act { return e.rewording(e.Input.Attachments.Given) },
	"priority":    func(e Edit) []Act { return when(e.After.Priority != e.Before.Priority, Rank) },
	"command":     func(e Edit) []Act { return when(differ(e.After.Command, e.Before.Command), SetCommand) },
	"profile":     func(e Edit) []Act { return when(e.After.Profile != e.Before.Profile, PickModel) },
	"capabilities": func(e Edit) []Act {
		return when(!slices.Equal(e.After.Capabilities, e.Before.Capabilities), Reroute)
	},
	"labels": func(e Edit) []Act {
		return append(when(e.Before.GatesSubtasks && !e.After.GatesSubtasks, Ungate), when(!slices.Equal(e.After.Labels, e.Before.Labels), Rank)...)
	},
	"gated": func(e Edit) []Act {
		return append(when(e.Before.Gated && !e.After.Gated, Ungate), when(!e.Before.Gated && e.After.Gated, Gate)...)
	},
	"feature": func(e Edit) []Act {
		return slices.Concat(when(e.Reframes, Reframe), when(!e.Before.Feature && e.After.Feature, Frame), when(e.Before.Feature && !e.After.Feature, Unframe))
	},
	"assignee":   assigning,
	"not_before": dating,
	"depends_on": linking,
	"parent":     moving,
	"policy":     overriding,
}

// Acts lists all that the edit does.
func (e Edit) Acts() (all []Act) {
	for _, field := range slices.Sorted(maps.Keys(changes)) {
		all = append(all, changes[field](e)...)
	}
	return all
}

// AltersPlan reports an edit that a model could make until a plan is approved, and so one that the approval has to cover.
func (e Edit) AltersPlan() bool {
	return slices.ContainsFunc(e.Acts(), func(act Act) bool {
		despite, listed := acts[act]
		return listed && despite&InPlan == 0
	})
}

// Rewords reports an edit that changes what an open task is to do.
func (e Edit) Rewords() bool { return !e.Before.Status.Closed() && slices.Contains(e.Acts(), Reword) }

func when(happens bool, act Act) []Act {
	if happens {
		return []Act{act}
	}
	return nil
}

func differ(a, b any) bool { return !reflect.DeepEqual(a, b) }

// rewording keeps other work from going under a waiver, which a person gave for the task as it read then.
func (e Edit) rewording(changed bool) []Act {
	waived := !e.Before.Status.Closed() && lower(e.Before.Needs, e.Before.Unwaived)
	return append(when(changed && waived, ReuseWaiver), when(changed, Reword)...)
}

func assigning(e Edit) []Act {
	switch {
	case e.After.Assignee == e.Before.Assignee:
		return nil
	case e.Before.ForPerson:
		return []Act{TakeFromPerson}
	case e.Before.Assignee == "":
		return []Act{Assign}
	}
	return []Act{Reroute}
}

func dating(e Edit) []Act {
	switch before, after := e.Before.NotBefore, e.After.NotBefore; {
	case before != nil && (after == nil || after.Before(*before)):
		return []Act{Hasten}
	case after != nil && (before == nil || after.After(*before)):
		return []Act{Postpone}
	}
	return nil
}

func linking(e Edit) []Act {
	return slices.Concat(
		when(len(without(e.Before.Locked, e.After.Locked)) > 0, Unlock),
		when(len(without(e.Before.DependsOn, e.After.DependsOn)) > 0, DropDependency),
		when(len(without(e.After.DependsOn, e.Before.DependsOn)) > 0, AddDependency))
}

// moving keeps a task from escaping a gate or a template's order, finished work from passing for that
// of another task, and any work from being closed unseen along with a step that is skipped.
func moving(e Edit) []Act {
	if e.After.Parent == e.Before.Parent {
		return nil
	}
	left, entered := onlyAbove(e.Before, e.After), onlyAbove(e.After, e.Before)
	return slices.Concat(
		when(e.Before.Status == api.StatusDone && e.After.Parent != "", ReuseOutcome),
		when(slices.ContainsFunc(left, func(a Task) bool { return a.Gated || len(a.Locked) > 0 }), Escape),
		when(slices.ContainsFunc(entered, func(a Task) bool { return a.Conditional }), RiskSkipping),
		[]Act{Reparent})
}

// onlyAbove returns the ancestors that a task has in one place and not in the other.
func onlyAbove(one, other Subject) []Task {
	return slices.DeleteFunc(slices.Clone(one.Ancestors), func(a Task) bool {
		return slices.ContainsFunc(other.Ancestors, func(b Task) bool { return a.Key == b.Key })
	})
}

// overriding takes it for a waiver when less would be needed, by whichever field, and also when less was only asked for.
// A model's patch cannot lower anything, so accepting that would only mislead it.
func overriding(e Edit) []Act {
	asked, had := e.Input.Policy, e.Before.Policy
	clears := had != nil && (asked.Null || differ(had.Merged(onlyNulls(asked.Value)), *had))
	waives := clears || lower(asked.Value.Over(e.After.Needs), e.Before.Needs) || lower(e.After.Unwaived, e.Before.Unwaived)
	return append(when(waives, Waive), when(differ(e.After.Policy, had), Tighten)...)
}

func onlyNulls(p api.PolicyPatch) api.PolicyPatch {
	return api.PolicyPatch{
		HumanApprovals: keptIf(p.HumanApprovals, p.HumanApprovals.Null), AgentApprovals: keptIf(p.AgentApprovals, p.AgentApprovals.Null),
		Checks: keptIf(p.Checks, p.Checks.Null), CI: keptIf(p.CI, p.CI.Null), Merge: keptIf(p.Merge, p.Merge.Null),
		CIOptional: keptIf(p.CIOptional, p.CIOptional.Null),
	}
}
