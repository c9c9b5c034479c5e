package task

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/state"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Graph is a set of tasks that are created together or not at all.
type Graph struct {
	Project string
	// Parent is the key of an existing task, for the tasks that name no parent of their own.
	Parent string
	// Status is that of the tasks that have none of their own; backlog unless given.
	Status api.Status
	// Template says that a stored template made it: it may set commands and
	// policies whoever starts it, and only a human removes its dependencies.
	Template bool
	Tasks    []New
}

// New is one task of a Graph. Its parent, dependencies and condition may name the refs of the others.
type New struct {
	api.PlannedTask
	// Status may be backlog, todo, done or cancelled.
	Status api.Status
	When   *state.Condition
	// Locked names those of its dependencies that only a human removes.
	Locked []string
	// Advice lets a submission of words alone through with no approval, and takes any other to a person.
	Advice          bool
	ExternalID      string
	Result, Outcome string
	CreatedAt       time.Time
}

// creation is the state of one Create.
type creation struct {
	Graph
	tx    *call.Tx
	tasks []*Task
	byRef map[string]*Task
	// run is what the new tasks are counted against.
	run *call.Fence
}

// Create makes the graph's tasks with the actor's rights, and returns them in its order.
func (r *Rules) Create(ctx context.Context, tx *call.Tx, graph Graph) ([]*Task, error) {
	project, err := tx.Project(graph.Project)
	if err != nil {
		return nil, err
	}
	graph.Project = project.Key
	c := &creation{Graph: graph, tx: tx, byRef: map[string]*Task{}, run: tx.Run}
	for _, step := range []func(context.Context) error{c.describe, c.link, c.authorise, c.number, c.insert} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return c.tasks, r.afterCreate(ctx, c)
}

// describe fills in each task's own fields. Until number runs, a task's key is its placeholder.
func (c *creation) describe(context.Context) error {
	now := c.tx.Now()
	for _, n := range c.Tasks {
		t := &Task{Task: taskdb.Task{
			Key: placeholder + n.Ref, Project: c.Project, Status: cmp.Or(n.Status, c.Status, api.StatusBacklog), Priority: api.DefaultPriority,
			Labels: []string{}, Capabilities: []string{}, Ancestors: []string{}, DependsOn: []string{}, LockedDependsOn: []string{},
			Holders: []string{}, EarlierBranches: []string{}, Wants: []string{}, WaitingFor: []api.Wait{},
			Advice: n.Advice, ExternalID: n.ExternalID, Result: n.Result, Outcome: n.Outcome,
			Version: 1, CreatedBy: c.tx.Actor.Name, CreatedAt: cmp.Or(n.CreatedAt, now).UTC(), UpdatedAt: now,
		}}
		if c.byRef[n.Ref] != nil {
			return api.Invalid("ref", "%q is used twice", n.Ref)
		}
		if err := setFields(c.tx, t, cmp.Or(n.Title, " "), n.TaskFields); err != nil {
			return err
		}
		c.tasks, c.byRef[n.Ref] = append(c.tasks, t), remember(c.tx, t)
	}
	return nil
}

// placeholder starts the key of a task that has no number yet. Numbers are
// drawn last, since a refusal would leave a gap in them.
const placeholder = "ref "

func (c *creation) resolve(ctx context.Context, field, name string) (*Task, error) {
	if t := c.byRef[name]; t != nil && name != "" {
		return t, nil
	}
	return findRelative(ctx, c.tx, field, name)
}

func (c *creation) link(ctx context.Context) error {
	for i, n := range c.Tasks {
		t := c.tasks[i]
		if name := cmp.Or(n.Parent.Value, c.Parent); name != "" {
			parent, err := c.resolve(ctx, "parent", name)
			if err != nil {
				return err
			}
			t.Parent = parent.Key
		}
		for _, name := range n.DependsOn.Value {
			dependency, err := c.resolve(ctx, "depends_on", name)
			if err != nil {
				return err
			}
			if !slices.Contains(t.DependsOn, dependency.Key) {
				t.DependsOn = append(t.DependsOn, dependency.Key)
				if c.Template || slices.Contains(n.Locked, name) {
					t.LockedDependsOn = append(t.LockedDependsOn, dependency.Key)
				}
			}
		}
		if n.When != nil {
			earlier, err := c.resolve(ctx, "when", n.When.Task)
			if err != nil {
				return err
			}
			t.Condition = &state.Condition{Task: earlier.Key, Outcome: n.When.Outcome}
		}
	}
	for _, t := range c.tasks {
		if err := setAncestors(ctx, c.tx, t); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(c.tasks, func(t *Task) bool { return len(t.DependsOn) > 0 }) {
		return nil // new leaves alone close no cycle
	}
	return refuseCycle(ctx, c.tx, c.tasks)
}

func (c *creation) authorise(ctx context.Context) error {
	for i, t := range c.tasks {
		ancestors, err := LoadAll(ctx, c.tx, t.Ancestors)
		if err != nil {
			return err
		}
		if err := gateUnderParent(ctx, c.tx, t, c.Tasks[i].TaskFields); err != nil {
			return err
		}
		held := splitBy(c.tx.Actor, ancestors)
		if held != nil {
			t.Draft, t.Status = true, api.StatusBacklog
			if c.run == nil {
				c.run = &call.Fence{Project: held.Project, Task: held.Key, Origin: held.Source()}
			}
		} else if err := mayPlace(c.tx.Actor, t, ancestors); err != nil {
			return err
		}
		if !c.Template {
			inherited, err := Policy(ctx, c.tx, &Task{Task: taskdb.Task{Project: t.Project, Ancestors: t.Ancestors}})
			if err != nil {
				return err
			}
			if err := mayWeaken(ctx, c.tx, t, &Task{}, inherited); err != nil {
				return err
			}
		}
	}
	origin, err := charge(ctx, c.tx, c.run, len(c.tasks))
	for _, t := range c.tasks {
		t.Origin = origin
	}
	return err
}

// number replaces the placeholders with keys.
func (c *creation) number(ctx context.Context) error {
	known := call.Local[loaded](c.tx)
	keys := []string{""} // a lone task draws its key as it is inserted
	if len(c.tasks) > 1 {
		var err error
		if keys, err = taskdb.New(c.tx).TaskDrawKeys(ctx, c.Project, len(c.tasks)); err != nil {
			return err
		}
	}
	for i, t := range c.tasks {
		delete(*known, t.Key)
		t.Key = keys[i]
		remember(c.tx, t)
	}
	rename := func(key *string) {
		if ref, ok := strings.CutPrefix(*key, placeholder); ok {
			*key = c.byRef[ref].Key
		}
	}
	for _, t := range c.tasks {
		rename(&t.Parent)
		for _, list := range [][]string{t.Ancestors, t.DependsOn, t.LockedDependsOn} {
			for i := range list {
				rename(&list[i])
			}
		}
		if t.Condition != nil {
			rename(&t.Condition.Task)
		}
	}
	return nil
}

func (c *creation) insert(ctx context.Context) error {
	children := map[string][]taskdb.TaskListChildrenRow{}
	for _, t := range c.tasks {
		if t.Parent != "" {
			children[t.Parent] = append(children[t.Parent], taskdb.TaskListChildrenRow{Key: t.Key, Status: t.Status, Draft: t.Draft})
		}
	}
	rows := make([]*taskdb.Task, len(c.tasks))
	for i, t := range c.tasks {
		if rows[i] = &t.Task; !t.Status.Closed() {
			question, err := addWaits(ctx, c.tx, t, children[t.Key])
			if err != nil {
				return err
			}
			t.touched = question != nil || t.Condition != nil
			enqueue(c.tx, t)
		}
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	inserted, err := taskdb.New(c.tx).TaskInsertMany(ctx, encoded)
	for i, row := range inserted {
		t := c.tasks[i]
		t.Key, t.ID = row.Key, row.ID
		t.stored = t.Task
		emit(c.tx, api.EventTaskCreated, remember(c.tx, t), t.Status)
	}
	delete(*call.Local[loaded](c.tx), "")
	return err
}

// afterCreate does what needs the rows to exist: attachments, Asks, conditions and the existing parents.
func (r *Rules) afterCreate(ctx context.Context, c *creation) error {
	var unsettled, parents []string
	for i, t := range c.tasks {
		if ids := c.Tasks[i].Attachments.Value; len(ids) > 0 {
			if err := SetFiles(ctx, c.tx, t, Attachment, ids); err != nil {
				return err
			}
		}
		if t.touched {
			t.touched, unsettled = false, append(unsettled, t.Key)
		}
		if t.Parent != "" && c.byRef[cmp.Or(c.Tasks[i].Parent.Value, c.Parent)] == nil && !slices.Contains(parents, t.Parent) {
			parents = append(parents, t.Parent)
			if err := r.revisePlans(ctx, c.tx, t); err != nil {
				return err
			}
		}
	}
	return c.tx.As(call.Tracker, func() error { return r.SaveAll(ctx, c.tx, append(unsettled, parents...)) })
}
