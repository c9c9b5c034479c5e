package authority

import (
	"cmp"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// Task is what rights depend on in a task.
type Task struct {
	// Task has its settings. Its Policy is its own override.
	api.Task
	// New marks a task that the same call is making.
	New bool
	// GatesSubtasks makes a gate of each of its children.
	GatesSubtasks, PlanApproved bool
	// Conditional marks a step that runs only on another's outcome, and Skipped one for which that did not occur.
	Conditional, Skipped bool
	// ForPerson says that its assignee or its holder is one.
	ForPerson bool
	// Stricter says that a person has asked more of it than its project does.
	Stricter bool
	// Locked are those of its dependencies that a template made.
	Locked []string
	// Needs is its policy with what it inherits, and Unwaived the same with no waivers.
	Needs, Unwaived api.Policy
}

// Subject is a task as it was before the write, with its ancestors, the root first.
type Subject struct {
	Task
	Ancestors []Task
}

// CommandFinder names an open command that gives any of the tasks a protection, BeforeCommand or AboveCommand, or returns "".
type CommandFinder func(protection Protection, keys []string) (string, error)

// May judges acts on tasks by the table.
func May(actor call.Actor, subjects []Subject, find CommandFinder, wanted ...Act) error {
	if !Binds(actor) {
		return nil
	}
	for _, act := range wanted {
		if _, listed := acts[act]; !listed {
			return words.Refuse(api.CodeForbidden, "rights.person", "act", act.Phrase())
		}
	}
	var keys []string
	for _, s := range subjects {
		if s.New {
			continue
		}
		keys = append(keys, s.Key)
		if act := stoppedBy(HasCommand, wanted); act != "" && s.Command != nil {
			return words.Refuse(api.CodeForbidden, "rights.has_command", "task", s.Key, "act", act.Phrase())
		}
		// A person's revert counts as their approval, and so it is kept as a plan is.
		if act := stoppedBy(InPlan, wanted); act != "" && s.Reverts != "" && !s.Status.Closed() {
			return words.Refuse(api.CodeForbidden, "rights.revert", "task", s.Key, "other", s.Reverts, "act", act.Phrase())
		}
		if act, root := stoppedBy(InPlan, wanted), approvedPlan(actor, s); act != "" && root != "" {
			return words.Refuse(api.CodeForbidden, "rights.in_plan", "plan", root, "task", s.Key, "act", act.Phrase())
		}
	}
	for _, protection := range []Protection{BeforeCommand, AboveCommand} {
		if act := stoppedBy(protection, wanted); act != "" && len(keys) > 0 {
			if command, err := find(protection, keys); err != nil {
				return err
			} else if command != "" {
				return words.Refuse(api.CodeForbidden, "rights.before_command", "command", command, "task", keys[0], "act", act.Phrase())
			}
		}
	}
	return nil
}

// stoppedBy returns the first of the acts that a protection stands in the way of, or "".
func stoppedBy(protection Protection, wanted []Act) Act {
	for _, act := range wanted {
		if acts[act]&protection == 0 {
			return act
		}
	}
	return ""
}

// approvedPlan names the approved plan that covers a task. The actor's own drafts are not part of one yet.
func approvedPlan(actor call.Actor, s Subject) string {
	if OwnDraft(actor, s) {
		return ""
	}
	for _, t := range append(slices.Clone(s.Ancestors), s.Task) {
		if t.PlanApproved {
			return t.Key
		}
	}
	return ""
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

// OwnDraft reports a draft under a task that the actor holds.
func OwnDraft(actor call.Actor, s Subject) bool {
	return s.Draft && Splitting(actor, s.Ancestors) != nil
}

// MayEdit leaves a worker only its own drafts, and whether the task that it holds, and may split, is a feature.
func MayEdit(actor call.Actor, s Subject, in api.TaskUpdateInput) error {
	onlyFeature := in.Feature.Given && in.Title == "" && !differ(in.TaskFields, api.TaskFields{Feature: in.Feature})
	if OwnDraft(actor, s) || (onlyFeature && s.Holder == actor.Name && !actor.Delegate) {
		return nil
	}
	return actor.Need(api.LevelManager, "deed.edit")
}

// MayPlace judges the level that it takes to put a task somewhere other than among the actor's own drafts.
func MayPlace(actor call.Actor, s Subject) error {
	switch {
	case slices.ContainsFunc(s.Ancestors, func(a Task) bool { return !a.New }):
		return actor.Need(api.LevelManager, "deed.add_subtask")
	case s.Status != api.StatusBacklog:
		return actor.Need(api.LevelManager, "deed.create_ready")
	case s.Assignee != "":
		return actor.Need(api.LevelManager, "deed.task_assign")
	}
	return nil
}

// MayMove is MayPlace for a task that is given another parent.
func MayMove(actor call.Actor, moved Subject) error {
	if OwnDraft(actor, moved) {
		return nil
	}
	return cmp.Or(actor.Need(api.LevelManager, "deed.move_out"), MayPlace(actor, moved))
}

// Reopening is what it comes to when a closed task goes back to todo. decides says that an open step runs on its outcome.
func Reopening(s Subject, decides bool) Act {
	switch {
	case s.Skipped || slices.ContainsFunc(s.Ancestors, func(a Task) bool { return a.Skipped }):
		return Unskip
	case decides && s.Status == api.StatusDone:
		return Redecide
	}
	return Reopen
}

// Cancelling is what it comes to when a task is cancelled, after which a model could make a like one that lacks its gate or its policy.
// A draft's gate that its parent gave it is no loss, since the next draft gets one too.
func Cancelling(s Subject) Act {
	gatedAnyway := s.Draft && len(s.Ancestors) > 0 && s.Ancestors[len(s.Ancestors)-1].GatesSubtasks
	if s.Stricter || (s.Gated && !gatedAnyway) {
		return DropGuard
	}
	return Cancel
}

// Stopping is what it comes to when a member's work run is stopped, which frees the task for others.
func Stopping(holder api.Member) Act {
	if holder.Kind == api.KindHuman {
		return TakeFromPerson
	}
	return StopRun
}
