// Package task keeps tasks, the graph that they wait in, and the runs that hold them.
//
// A change loads a task, sets its fields and calls Save, which derives why it
// waits, stores it, emits its event and passes the change on to its neighbours.
package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Rules serves the operations on tasks and runs.
type Rules struct {
	// Judge is called by Save for a task in review. It sets the task's waits and
	// wants, or moves it on, and returns a question if only a person can end its wait.
	Judge func(ctx context.Context, tx *call.Tx, t *Task) (*ask.Question, error)
	// Revise is called when something that a task's revision covers has changed.
	Revise func(ctx context.Context, tx *call.Tx, t *Task) error

	pipeline *call.Pipeline
	waiters  waiters
}

// Register adds the operations, reactions and the sweeper to p.
func Register(p *call.Pipeline) *Rules {
	r := &Rules{pipeline: p}
	call.HandleSteps(p, api.TaskCreate, r.create)
	call.HandleSteps(p, api.TaskPlan, r.plan)
	call.Handle(p, api.TaskList, list)
	call.Handle(p, api.TaskCount, count)
	call.Handle(p, api.TaskUpdate, r.update)
	call.Handle(p, api.TaskAssign, r.assign)
	call.Handle(p, api.TaskMove, r.move)
	call.HandleSteps(p, api.TaskTake, r.take)
	call.Handle(p, api.TaskRelease, r.release)
	call.HandleSteps(p, api.RunHeartbeat, heartbeat)
	call.HandleSteps(p, api.RunAppend, appendTranscript)
	call.Handle(p, api.RunEnd, r.endOwn)
	call.Handle(p, api.RunStop, r.stop)
	call.Handle(p, api.RunGet, getRun)
	call.Handle(p, api.RunList, listRuns)
	call.Handle(p, api.RunTranscript, readTranscript)

	p.React(r.onAskCreated, api.EventAskCreated)
	p.React(r.onAskClosed, api.EventAskAnswered, api.EventAskExpired)
	p.React(r.onRosterChanged, api.EventMemberUpdated, api.EventProjectUpdated, api.EventBoardUpdated)
	p.Feed.Observe(r.waiters.observe)
	p.Every("sweep", sweepInterval, r.sweep)
	p.Every("budgets", budgetInterval, r.enforceBudgets)
	p.Daily("transcripts", taskdb.New(p.DB).TranscriptForget)
	return r
}

// Task is a task as one transaction sees it. Every load of a key in that
// transaction gives the same *Task. Replace its slices and pointers; never
// change what they point to, since Save compares them with the stored ones.
type Task struct {
	taskdb.Task
	stored taskdb.Task
	saving bool
	// touched makes Save announce a change that the task's own fields do not show.
	touched bool
}

// loaded holds the tasks of one transaction, by key.
type loaded map[string]*Task

func remember(tx *call.Tx, t *Task) *Task {
	known := call.Local[loaded](tx)
	if *known == nil {
		*known = loaded{}
	}
	(*known)[t.Key] = t
	return t
}

// Find loads a task that the actor sees, by its key in any letter case.
func Find(ctx context.Context, tx *call.Tx, key string) (*Task, error) {
	found, err := LoadAll(ctx, tx, []string{strings.ToUpper(strings.TrimSpace(key))})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || !tx.Actor.Sees(found[0].Project) {
		return nil, api.Errorf(api.CodeNotFound, "there is no task %.40q", key)
	}
	return found[0], nil
}

// LoadAll loads the tasks that exist, in the order of keys, whoever the actor is.
func LoadAll(ctx context.Context, tx *call.Tx, keys []string) ([]*Task, error) {
	known := call.Local[loaded](tx)
	if missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return (*known)[key] != nil }); len(missing) > 0 {
		rows, err := taskdb.New(tx).TaskGetMany(ctx, missing)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			remember(tx, &Task{Task: row, stored: row})
		}
	}
	tasks := make([]*Task, 0, len(keys))
	for _, key := range keys {
		if t := (*known)[key]; t != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

// Descendants loads everything under t, parents before their children.
func Descendants(ctx context.Context, tx *call.Tx, t *Task) ([]*Task, error) {
	keys, err := taskdb.New(tx).TaskListDescendants(ctx, t.Key)
	if err != nil {
		return nil, err
	}
	return LoadAll(ctx, tx, keys)
}

// Policy is the project's policy, overridden by each ancestor's and then the task's own.
func Policy(ctx context.Context, tx *call.Tx, t *Task) (api.Policy, error) {
	policy := tx.Roster.Projects[t.Project].Policy
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	for _, each := range append(ancestors, t) {
		if each.Policy != nil {
			policy = each.Policy.Over(policy)
		}
	}
	return policy, err
}

// Changeable refuses a task whose merge is in flight.
func (t *Task) Changeable() error {
	if t.Merging {
		return api.Errorf(api.CodeConflict, "%s is being merged, and cannot change meanwhile; try again in a moment", t.Key)
	}
	return nil
}

// HasOpenMR reports whether its latest revision has commits that are not merged.
func (t *Task) HasOpenMR() bool { return t.MR != nil && t.MR.State == api.MROpen }

// Source names the person's message or task that caused it.
func (t *Task) Source() string {
	if t.Origin == "" {
		return t.Key
	}
	return t.Origin
}

func (t *Task) takeable() bool { return t.Status == api.StatusTodo || t.Status == api.StatusRejected }

// holdsPlan reports a gate that keeps everything under it waiting.
func (t *Task) holdsPlan() bool { return t.Gated && !t.PlanApproved && t.Status != api.StatusDone }
