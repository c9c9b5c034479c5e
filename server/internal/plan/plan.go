// Package plan serves the operations that shape work: making, editing, assigning and moving tasks.
package plan

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// Register adds the operations to p.
func Register(p *call.Pipeline) {
	call.HandleIn(p, api.TaskCreate, createMode, create)
	call.Handle(p, api.TaskPlan, createMany)
	call.Handle(p, api.TaskUpdate, update)
	call.Handle(p, api.TaskRestore, restore)
	call.Handle(p, api.TaskAssign, assign)
	call.Handle(p, api.TaskMove, move)
}

// Create makes a graph's tasks and saves the set.
func Create(ctx context.Context, set *task.Set, graph task.Graph) ([]*task.Task, error) {
	tasks, err := set.Create(ctx, graph)
	if err != nil {
		return nil, err
	}
	return tasks, review.Save(ctx, set)
}

// createMode makes a task alone if it links to others, since a Shared write to those trusts the links that it sees.
// One that may open an Ask is made alone too: finding that out later would leave a gap in the numbers.
func createMode(in api.TaskCreateInput) store.Mode {
	if in.Parent.Has() || len(in.DependsOn.Value) > 0 || len(in.Capabilities.Value) > 0 || in.Command.Has() || in.Profile.Has() || in.Assignee.Has() {
		return call.Exclusive
	}
	return call.Shared
}

func create(ctx context.Context, tx *call.Tx, in api.TaskCreateInput) (api.Task, error) {
	set := task.Open(tx)
	one := task.New{PlannedTask: api.PlannedTask{Title: in.Title, TaskFields: in.TaskFields}}
	tasks, err := Create(ctx, set, task.Graph{Project: in.Project, Status: in.Status, Tasks: []task.New{one}})
	if err != nil {
		return api.Task{}, err
	}
	return set.Show(tasks[0]), nil
}

func createMany(ctx context.Context, tx *call.Tx, in api.TaskPlanInput) (out api.Items[api.Task], err error) {
	set, graph := task.Open(tx), task.Graph{Project: in.Project, Parent: in.Parent, Status: in.Status}
	for _, planned := range in.Tasks {
		graph.Tasks = append(graph.Tasks, task.New{PlannedTask: planned})
	}
	tasks, err := Create(ctx, set, graph)
	if err != nil {
		return out, err
	}
	for _, t := range tasks {
		out.Items = append(out.Items, set.ShowNew(t))
	}
	shorten(out.Items)
	return out, nil
}

// shorten keeps a plan's reply to about a page, since waits say far more than the links that were sent.
// Every task stays in it, but the later ones lose their texts and all waits but one, which task.get still shows.
func shorten(tasks []api.Task) {
	if fitting, _ := call.Fit(tasks, store.PageBytes); len(fitting) == len(tasks) {
		return
	}
	whole, _ := call.Fit(tasks, store.PageBytes/2)
	for i := len(whole); i < len(tasks); i++ {
		t := &tasks[i]
		t.Description, t.Acceptance, t.WaitingFor = nil, nil, t.WaitingFor[:min(1, len(t.WaitingFor))]
	}
}

func assign(ctx context.Context, tx *call.Tx, in api.TaskAssignInput) (api.Task, error) {
	return update(ctx, tx, api.TaskUpdateInput{Task: in.Task, Expect: in.Expect, TaskFields: api.TaskFields{Assignee: in.Assignee}})
}

func update(ctx context.Context, tx *call.Tx, in api.TaskUpdateInput) (api.Task, error) {
	return change(ctx, tx, in.Task, func(set *task.Set, t *task.Task) error { return set.Update(ctx, t, in) })
}

func restore(ctx context.Context, tx *call.Tx, in api.TaskRestoreInput) (api.Task, error) {
	return change(ctx, tx, in.Task, func(set *task.Set, t *task.Task) error {
		edit, err := set.Restoring(ctx, t, in)
		if err != nil {
			return err
		}
		return set.Update(ctx, t, edit)
	})
}

func move(ctx context.Context, tx *call.Tx, in api.TaskMoveInput) (api.Task, error) {
	return change(ctx, tx, in.Task, func(set *task.Set, t *task.Task) error {
		if err := call.Unchanged(in.Expect, in, map[string]api.Status{"status": t.Status()}); err != nil {
			return err
		}
		return set.Move(ctx, t, in.Status)
	})
}

func change(ctx context.Context, tx *call.Tx, key string, edit func(*task.Set, *task.Task) error) (api.Task, error) {
	set := task.Open(tx)
	t, err := set.Find(ctx, key)
	if err == nil {
		err = edit(set, t)
	}
	if err != nil {
		return api.Task{}, err
	}
	return review.SaveAndShow(ctx, set, t)
}
