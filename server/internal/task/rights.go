package task

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// labelGateSubtasks makes a gate of each child of the task that has it. Only a person takes it off.
const labelGateSubtasks = "gate-subtasks"

func (t *Task) gatesSubtasks() bool { return slices.Contains(t.Labels, labelGateSubtasks) }

// gateUnderParent gates a new or moved task if its parent asks for that, unless a person has chosen for it.
func gateUnderParent(ctx context.Context, tx *call.Tx, t *Task, in api.TaskFields) error {
	if t.Parent == "" || (in.Gated.Given && tx.Actor.Human()) {
		return nil
	}
	parent, err := LoadAll(ctx, tx, []string{t.Parent})
	t.Gated = t.Gated || slices.ContainsFunc(parent, (*Task).gatesSubtasks)
	return err
}

func (t *Task) isNew() bool { return strings.HasPrefix(t.Key, placeholder) }

// splitBy returns the task that the actor holds and is splitting, if these are
// the ancestors of one of its drafts.
func splitBy(actor call.Actor, ancestors []*Task) *Task {
	for _, ancestor := range slices.Backward(ancestors) {
		if !ancestor.Draft && !ancestor.isNew() {
			if ancestor.Holder == actor.Name && actor.Name != "" && !actor.Delegate {
				return ancestor
			}
			break
		}
	}
	return nil
}

// mayPlace judges a new or moved task that is not one of the actor's drafts.
func mayPlace(actor call.Actor, t *Task, ancestors []*Task) error {
	existing := slices.DeleteFunc(slices.Clone(ancestors), (*Task).isNew)
	var err error
	switch {
	case len(existing) > 0:
		err = actor.Need(api.LevelManager, "add children to a task that you do not hold")
	case t.Status != api.StatusBacklog:
		err = actor.Need(api.LevelManager, "create tasks outside the backlog")
	case t.Assignee != "":
		err = actor.Need(api.LevelManager, "assign a task")
	}
	if err != nil || len(existing) == 0 {
		return err
	}
	parent := existing[len(existing)-1]
	if parent.Status.Closed() && !t.Status.Closed() {
		return api.Errorf(api.CodeConflict, "%s is %s; move it to todo before giving it children", parent.Key, parent.Status)
	}
	if parent.Draft && !t.Status.Closed() {
		t.Draft, t.Status = true, api.StatusBacklog
	}
	return mayChangePlan(actor, existing)
}

// mayChangePlan keeps an approved plan as the person saw it. One that is still in review gets a new revision instead.
func mayChangePlan(actor call.Actor, ancestors []*Task) error {
	for _, ancestor := range ancestors {
		if err := ancestor.Changeable(); err != nil {
			return err
		}
		if ancestor.PlanApproved && !actor.Human() && actor.Name != "" {
			return api.Errorf(api.CodeForbidden, "a person approved the plan of %s, and only a person may change it", ancestor.Key)
		}
	}
	return nil
}

// mayWeaken refuses, from anyone but a person, a change from before to t that
// sets a command or removes a safeguard. required is the policy that held before.
func mayWeaken(ctx context.Context, tx *call.Tx, t, before *Task, required api.Policy) error {
	if tx.Actor.Human() {
		return nil
	}
	policy, err := Policy(ctx, tx, t)
	if err != nil {
		return err
	}
	lacks := func(kept, wanted []string) bool {
		return slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(kept, name) })
	}
	var action string
	switch {
	case !reflect.DeepEqual(t.Command, before.Command):
		action = "set a task's command"
	case before.Gated && !t.Gated, before.gatesSubtasks() && !t.gatesSubtasks():
		action = "lift a gate"
	case lacks(t.DependsOn, before.LockedDependsOn):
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

// mayLeave keeps a task from escaping a gate, or a template's order, by changing
// its parent, and finished work from passing for that of another task.
func mayLeave(actor call.Actor, t *Task, former []*Task) error {
	if !actor.Human() && t.Status == api.StatusDone && t.Parent != "" {
		return api.Errorf(api.CodeForbidden, "%s is done, and only a person may count it towards another task", t.Key)
	}
	for _, ancestor := range former {
		if !actor.Human() && !slices.Contains(t.Ancestors, ancestor.Key) && (ancestor.Gated || len(ancestor.LockedDependsOn) > 0) {
			return api.Errorf(api.CodeForbidden, "only a person may move a task out from under %s, which has a gate or a template's dependencies", ancestor.Key)
		}
	}
	return nil
}
