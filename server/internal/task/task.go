// Package task keeps tasks and the graph that they wait in.
//
// A write opens a Set, loads tasks into it and changes them there. Spread then
// follows the changes through the graph, and Write stores them all and emits
// one event for each task. Each step reads and writes by set, so its number of
// queries does not grow with the number of tasks. Callers use review.Save, which
// puts the review of tasks between those two steps.
package task

import (
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
)

// Register adds the operations that list tasks.
func Register(p *call.Pipeline, attendance *Attendance) {
	call.Handle(p, api.TaskList, lister{attendance}.list)
	call.Handle(p, api.TaskDependents, dependents)
	call.Handle(p, api.TaskCount, lister{attendance}.count)
	call.Handle(p, api.TaskHistory, history)
}

// Task is a task in a Set. After changing a field, Touch it. Replace its slices
// and pointers; never change what they point to, since Write compares them with the stored ones.
type Task struct {
	State
	// Texts are empty unless the task was loaded whole, as Find does.
	Texts

	stored      State
	storedTexts Texts
	whole       bool
	// has is what the database holds around the task that the set may lack, which spares the queries that would find nothing.
	has surroundings
	// lacks holds the protections that were looked for in the stored graph, and not found.
	lacks authority.Protection
	// spread is the state that its neighbours have been told of.
	spread State

	// actor made the first change, and is named in the event.
	actor call.Actor
	// isNew holds until Write has stored it.
	isNew, touched, derived bool
	// locked says that the transaction holds its row, which lets a Shared write change it.
	locked bool
	// announce asks for an event although nothing that the task shows has changed.
	announce bool
	// outdated says that something which its revision covers has changed.
	outdated bool
	// childClosed says that a child has closed since it was last derived.
	childClosed bool
	// built says that the last part of a feature has closed, so that the tracker submits it.
	built bool
	// partsRead says that the set has all that is open under it.
	partsRead bool
	question  *ask.Question
	// afterwards get the task as Write leaves it.
	afterwards []*api.Task
}

// State is what is stored of a task, but for its long texts.
type State struct {
	Key, Project, Title string
	// ID is its age.
	ID int64
	// status changes only through Step.
	status               api.Status
	Priority             int
	Labels, Capabilities []string
	Profile, Assignee    string
	NotBefore            *time.Time
	Command              *api.Command
	Override             *authority.Override
	// Placed is the place in the log at which a model last added, moved or reopened it. Earlier waivers do not reach it.
	Placed int64

	Parent string
	// Ancestors has the root first.
	Ancestors    []string
	Dependencies []Dependency
	Condition    *Condition

	Gated, PlanApproved, Draft bool
	// Feature asks for a branch of its own, and landed says that the work on that has reached the base. See feature.go.
	Feature, landed bool
	// Resolves is the commit of the base branch that it is to merge into its feature's branch, if the two conflict.
	Resolves string
	// Reverts and RevertedBy link a merged task and the one that undoes it.
	Reverts, RevertedBy string
	// reshaped says that a model has changed what its children amount to.
	reshaped bool
	// trimmed says that a child was cancelled during the review that it is in.
	trimmed bool
	// workLeft says that it was still to do after its done children, so only a child that is done later finishes it.
	workLeft bool
	// Advice lets a submission of words alone through with no approval, and takes any other to a person.
	Advice bool
	// Origin is empty for a task that is its own.
	Origin, ExternalID string

	Holder, LastHolder string
	// Lapsed says that the last run expired, and its holder may yet resume.
	Lapsed                      bool
	Attempts                    int
	BackoffUntil, ReservedUntil *time.Time
	EarlierBranches             []string

	Outcome, Revision string
	MR                mr.Request

	// hasParts says that it was stored with dependencies, a policy or a merge request.
	hasParts bool

	// The rest is derived. waits are its own, and held says that an ancestor adds more.
	waits []api.Wait
	held  bool
	// queue is set exactly while it waits for nothing but a taker.
	queue string
	// wakeAt is when a wait ends by itself.
	wakeAt *time.Time

	Version              int
	CreatedBy            string
	CreatedAt, UpdatedAt time.Time
}

// Texts are a task's long texts.
type Texts struct{ Description, Acceptance, Result string }

// Dependency is a task that another waits for.
type Dependency struct {
	Key string
	// Locked marks a template's dependency, which only a person removes.
	Locked bool
	// Implied marks one on a feature, which nobody named: it follows from a dependency on one of the feature's parts.
	Implied bool
	// Status is as it was stored. The Set's own copy of that task comes before it.
	Status api.Status
}

// Condition makes a task run only if another ended with this outcome. Otherwise it is skipped.
type Condition struct{ Task, Outcome string }

type surroundings struct{ criteria, children, dependents, runs, asks bool }

// OutcomeSkipped marks a conditional task that did not have to run.
const OutcomeSkipped = "skipped"

// labelGateSubtasks makes a gate of each child of the task that has it. Only a person takes it off.
const labelGateSubtasks = "gate-subtasks"

// Status is the task's place in its life.
func (t *State) Status() api.Status { return t.status }

// DependsOn lists the keys of the dependencies that it was given.
func (t *State) DependsOn() []string {
	return t.dependencyKeys(func(d Dependency) bool { return !d.Implied })
}

// LockedDependsOn lists those that only a person removes.
func (t *State) LockedDependsOn() []string {
	return t.dependencyKeys(func(d Dependency) bool { return d.Locked })
}

func (t *State) dependencyKeys(wanted func(Dependency) bool) []string {
	keys := []string{}
	for _, d := range t.Dependencies {
		if wanted(d) {
			keys = append(keys, d.Key)
		}
	}
	return keys
}

// Ready reports a task that waits for nothing but a taker, pauses and budgets aside.
func (t *State) Ready() bool { return t.queue != "" }

// Changeable refuses a task whose merge is in flight.
func (t *State) Changeable() error {
	if t.MR.Merging {
		return words.Refuse(api.CodeConflict, "task.merging", "task", t.Key)
	}
	return nil
}

// Source names the person's message or task that caused it.
func (t *State) Source() string {
	if t.Origin == "" {
		return t.Key
	}
	return t.Origin
}

func (t *State) takeable() bool { return t.status == api.StatusTodo || t.status == api.StatusRejected }

// unstarted reports a task that can wait for others.
func (t *State) unstarted() bool { return t.takeable() || t.status == api.StatusBacklog }

// holdsPlan reports a gate that keeps everything under it waiting.
func (t *State) holdsPlan() bool { return t.Gated && !t.PlanApproved && t.status != api.StatusDone }

// plainWork reports a task that has no way of its own to be done with no review.
func (t *State) plainWork() bool { return !t.Advice && t.Command == nil && t.Condition == nil }

func (t *State) gatesSubtasks() bool { return GatesSubtasks(t.Labels) }

// GatesSubtasks reports labels that make a gate of each child of their task.
func GatesSubtasks(labels []string) bool { return slices.Contains(labels, labelGateSubtasks) }

// Outdated reports that something which the task's revision covers has changed, and forgets it.
func (t *Task) Outdated() (outdated bool) {
	outdated, t.outdated = t.outdated, false
	return outdated
}

// LeftReview reports a task that was stored as in review, and is no longer.
func (t *Task) LeftReview() bool {
	return t.stored.status == api.StatusInReview && t.status != api.StatusInReview
}

func (t *Task) hasCriteria() bool {
	if t.whole {
		return t.Acceptance != ""
	}
	return t.has.criteria
}

// Keys lists the keys of tasks.
func Keys(tasks []*Task) []string {
	keys := make([]string, len(tasks))
	for i, t := range tasks {
		keys[i] = t.Key
	}
	return keys
}

// those returns the tasks that match.
func those(tasks []*Task, match func(*Task) bool) (found []*Task) {
	for _, t := range tasks {
		if match(t) {
			found = append(found, t)
		}
	}
	return found
}
