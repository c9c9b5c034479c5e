// Package authority says who may change what, where that depends on the thing
// that is changed. It reads and writes nothing: a handler hands it the facts,
// before anything is stored. The rights that an operation's declaration states are checked in package call.
package authority

import (
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// Task is what rights depend on in a task.
type Task struct {
	Key, Parent, Holder, Assignee string
	Status                        api.Status
	// New marks a task that the same call is making.
	New, Draft bool
	// GatesSubtasks makes a gate of each of its children.
	Gated, GatesSubtasks, PlanApproved bool
	// Skipped marks a step whose template's condition did not occur.
	Skipped bool
	Command *api.Command
	// Locked are those of its dependencies that a template made.
	Locked []string
}

// Splitting returns the ancestor that the actor holds and is splitting, if these are the ancestors of one of its drafts, or nil.
func Splitting(actor call.Actor, ancestors []Task) *Task {
	for _, ancestor := range slices.Backward(ancestors) {
		if !ancestor.Draft && !ancestor.New {
			if ancestor.Holder == actor.Name && actor.Name != "" && !actor.Delegate {
				return &ancestor
			}
			break
		}
	}
	return nil
}

// MayEdit judges an edit of a task that is not one of the actor's drafts.
func MayEdit(actor call.Actor) error {
	return actor.Need(api.LevelManager, "edit anything but the drafts of a task that you hold")
}

// MayPlace judges a new or moved task that is not one of the actor's drafts.
func MayPlace(actor call.Actor, t Task, ancestors []Task) error {
	var err error
	switch {
	case slices.ContainsFunc(ancestors, func(a Task) bool { return !a.New }):
		err = actor.Need(api.LevelManager, "add children to a task that you do not hold")
	case t.Status != api.StatusBacklog:
		err = actor.Need(api.LevelManager, "create tasks outside the backlog")
	case t.Assignee != "":
		err = actor.Need(api.LevelManager, "assign a task")
	}
	if err != nil {
		return err
	}
	return MayChangePlan(actor, ancestors)
}

// MayChangePlan keeps an approved plan as the person saw it. One that is still in review gets a new revision instead.
func MayChangePlan(actor call.Actor, ancestors []Task) error {
	for _, ancestor := range ancestors {
		if ancestor.PlanApproved && !actor.Human() && actor.Name != "" {
			return api.Errorf(api.CodeForbidden, "a person approved the plan of %s, and only a person may change it", ancestor.Key)
		}
	}
	return nil
}

// MayWeaken refuses, from anyone but a person, a change that sets a command or
// removes a safeguard. required is the policy that held before, and policy the one that would hold.
func MayWeaken(actor call.Actor, before, after Task, required, policy api.Policy) error {
	var action string
	switch {
	case actor.Human():
		return nil
	case !reflect.DeepEqual(after.Command, before.Command):
		action = "set a task's command"
	case before.Gated && !after.Gated, before.GatesSubtasks && !after.GatesSubtasks:
		action = "lift a gate"
	case lacks(after.Locked, before.Locked):
		action = "remove a template's dependency"
	case policy.HumanApprovals < required.HumanApprovals || policy.AgentApprovals < required.AgentApprovals:
		action = "lower the approvals that a task needs"
	case lacks(policy.Checks, required.Checks) || (required.CI && !policy.CI):
		action = "remove a required check"
	default:
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only a person may %s", action)
}

func lacks(kept, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(kept, name) })
}

// MayMove judges a change of parent. It keeps a task from escaping a gate or a
// template's order, and finished work from passing for that of another task.
func MayMove(actor call.Actor, t Task, former, ancestors []Task) error {
	if !actor.Human() && t.Status == api.StatusDone && t.Parent != "" {
		return api.Errorf(api.CodeForbidden, "%s is done, and only a person may count it towards another task", t.Key)
	}
	for _, ancestor := range former {
		stays := slices.ContainsFunc(ancestors, func(a Task) bool { return a.Key == ancestor.Key })
		if !actor.Human() && !stays && (ancestor.Gated || len(ancestor.Locked) > 0) {
			return api.Errorf(api.CodeForbidden, "only a person may move a task out from under %s, which has a gate or a template's dependencies", ancestor.Key)
		}
	}
	if t.Draft && Splitting(actor, ancestors) != nil {
		return nil
	}
	if err := actor.Need(api.LevelManager, "move a task out of what you hold"); err != nil {
		return err
	}
	return MayPlace(actor, t, ancestors)
}

// MayMarkDone judges closing a task as done with no submission.
func MayMarkDone(actor call.Actor) error {
	if !actor.Human() {
		return api.Errorf(api.CodeForbidden, "only a person may move a task to done; submit it instead")
	}
	return nil
}

// MayReopen judges moving a closed task back to todo.
func MayReopen(actor call.Actor, t Task, ancestors []Task) error {
	if err := MayChangePlan(actor, ancestors); err != nil {
		return err
	}
	if !actor.Human() && (t.Skipped || slices.ContainsFunc(ancestors, func(a Task) bool { return a.Skipped })) {
		return api.Errorf(api.CodeForbidden, "its template skipped %s, and only a person may start it all the same", t.Key)
	}
	return nil
}
