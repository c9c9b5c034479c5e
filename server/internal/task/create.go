package task

import (
	"context"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

func (r *Rules) create(ctx context.Context, c *call.Call, in api.TaskCreateInput) (api.Task, error) {
	graph := Graph{Project: in.Project, Status: in.Status, Tasks: []New{{PlannedTask: api.PlannedTask{Title: in.Title, TaskFields: in.TaskFields}}}}
	mode := call.Exclusive
	// A task that touches no other, and that anybody can take, needs no turn of its own.
	if !in.Parent.Has() && len(in.DependsOn.Value) == 0 && len(in.Capabilities.Value) == 0 && !in.Command.Has() &&
		!in.Assignee.Has() && len(in.Attachments.Value) == 0 && in.Run == "" {
		mode = call.Shared
	}
	created, err := call.Commit(ctx, c, mode, func(tx *call.Tx) (api.Task, error) {
		tasks, err := r.Create(ctx, tx, graph)
		if err != nil {
			return api.Task{}, err
		}
		return Show(tx, tasks[0]), nil
	})
	return created, r.ReportLimit(ctx, err)
}

func (r *Rules) plan(ctx context.Context, c *call.Call, in api.TaskPlanInput) (api.Items[api.Task], error) {
	graph := Graph{Project: in.Project, Parent: in.Parent, Status: in.Status}
	for _, planned := range in.Tasks {
		graph.Tasks = append(graph.Tasks, New{PlannedTask: planned})
	}
	created, err := call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (out api.Items[api.Task], err error) {
		tasks, err := r.Create(ctx, tx, graph)
		for _, t := range tasks {
			out.Items = append(out.Items, Show(tx, t))
		}
		return out, err
	})
	return created, r.ReportLimit(ctx, err)
}

// ReportLimit says in the feed that an origin has run out, which the refused transaction could not. It returns refusal.
func (r *Rules) ReportLimit(ctx context.Context, refusal error) error {
	limit, ok := errors.AsType[*originLimit](refusal)
	if !ok {
		return refusal
	}
	if err := r.pipeline.System(ctx, func(tx *call.Tx) error { return limit.report(ctx, tx) }); err != nil {
		return err
	}
	return refusal
}
