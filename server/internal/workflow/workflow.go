// Package workflow stores templates, and starts them by request or by the clock.
// What it starts are ordinary tasks, so it has no engine of its own.
package workflow

import (
	"context"
	"fmt"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/task/state"
	"uix.su/teamboard/server/internal/workflow/template"
)

// rootLabel lets task.list find the workflows that were started.
const rootLabel = "workflow"

type rules struct {
	pipeline *call.Pipeline
	tasks    *task.Rules
}

// Register adds the operations on templates, and the clock that fires schedules.
func Register(p *call.Pipeline, tasks *task.Rules) {
	r := &rules{p, tasks}
	call.Handle(p, api.TemplatePut, put)
	call.Handle(p, api.TemplateGet, get)
	call.Handle(p, api.TemplateList, list)
	call.Handle(p, api.TemplateDelete, remove)
	call.HandleSteps(p, api.TemplateStart, r.start)
	p.Every("schedules", scheduleInterval, r.fireDue)
}

func (r *rules) start(ctx context.Context, c *call.Call, in api.TemplateStartInput) (api.Task, error) {
	root, err := call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Task, error) { return r.startIn(ctx, tx, in) })
	return root, r.tasks.ReportLimit(ctx, err)
}

func (r *rules) startIn(ctx context.Context, tx *call.Tx, in api.TemplateStartInput) (api.Task, error) {
	l, name, err := openLibraryAt(ctx, tx, in.Template)
	if err != nil {
		return api.Task{}, err
	}
	root, err := r.create(ctx, tx, l, name, task.Graph{Project: in.Project, Parent: in.Parent},
		template.Start{Title: in.Title, Date: tx.Today(), Params: in.Params})
	if err != nil {
		return api.Task{}, err
	}
	return task.Show(tx, root), nil
}

// create copies a template into graph, makes its tasks, and returns the root.
func (r *rules) create(ctx context.Context, tx *call.Tx, l *library, name string, graph task.Graph, start template.Start) (*task.Task, error) {
	nodes, err := template.Expand(l.find, name, start)
	if err != nil {
		return nil, api.Invalid("params", "%s", oneLine(err))
	}
	graph.Status, graph.Template = api.StatusTodo, true
	nodes[0].Labels = api.Set(append(nodes[0].Labels.Value, rootLabel))
	for _, node := range nodes {
		for _, text := range []string{node.Description.Value, node.Acceptance.Value} {
			if err := call.CheckText(fmt.Sprintf("the text of %.60q", node.Title), text); err != nil {
				return nil, err
			}
		}
		planned := task.New{PlannedTask: node.PlannedTask, Advice: node.Advice}
		if node.WhenRef != "" {
			planned.When = &state.Condition{Task: node.WhenRef, Outcome: node.WhenOutcome}
		}
		graph.Tasks = append(graph.Tasks, planned)
	}
	created, err := r.tasks.Create(ctx, tx, graph)
	if err != nil {
		return nil, err
	}
	return created[0], nil
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
