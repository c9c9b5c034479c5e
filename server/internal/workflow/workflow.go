// Package workflow stores templates, and starts them by request or by the clock.
// What it starts are ordinary tasks, so it has no engine of its own.
package workflow

import (
	"context"
	"crypto/rand"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/plan"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/workflow/template"
)

// rootLabel lets task.list find the workflows that were started.
const rootLabel = "workflow"

type rules struct {
	pipeline *call.Pipeline
	parsed   *parsed
}

// Register adds the operations on templates, and the clock that fires schedules.
func Register(p *call.Pipeline) {
	r := &rules{p, &parsed{bySource: map[string]*template.Template{}}}
	call.HandleSteps(p, api.TemplatePut, r.put)
	call.Handle(p, api.TemplateGet, r.get)
	call.Handle(p, api.TemplateList, r.list)
	handleParsed(r, api.TemplateDelete, r.remove)
	handleParsed(r, api.TemplateStart, r.start)
	p.Every("schedules", scheduleInterval, r.fireDue)
}

func (r *rules) start(ctx context.Context, tx *call.Tx, in api.TemplateStartInput) (api.Task, error) {
	l, name, err := r.openLibraryAt(ctx, tx, in.Template)
	if err != nil {
		return api.Task{}, err
	}
	set := task.Open(tx)
	root, err := create(ctx, set, l, name, task.Graph{Project: in.Project, Parent: in.Parent},
		template.Start{Title: in.Title, Date: tx.Today(), Params: in.Params})
	if err != nil {
		return api.Task{}, err
	}
	return set.Show(root), nil
}

// create copies a template into graph, makes its tasks, and returns the root.
func create(ctx context.Context, set *task.Set, l *library, name string, graph task.Graph, start template.Start) (*task.Task, error) {
	nodes, err := template.Expand(l.find, name, start)
	if err != nil {
		return nil, words.Of(err).Refusal(api.CodeInvalid, "params")
	}
	if err := mayStart(set.Tx, l, name, start, nodes); err != nil {
		return nil, err
	}
	graph.Status, graph.Template = api.StatusTodo, true
	nodes[0].Labels = api.Set(append(nodes[0].Labels.Value, rootLabel))
	for _, node := range nodes {
		for _, text := range []string{node.Description.Value, node.Acceptance.Value} {
			if err := call.CheckText("", text); err != nil {
				return nil, words.Invalid("params", "template.long_text", "step", node.Title, "fault", err)
			}
		}
		planned := task.New{PlannedTask: node.PlannedTask, Advice: node.Advice}
		if node.WhenRef != "" {
			planned.When = &task.Condition{Task: node.WhenRef, Outcome: node.WhenOutcome}
		}
		graph.Tasks = append(graph.Tasks, planned)
	}
	created, err := plan.Create(ctx, set, graph)
	if err != nil {
		return nil, err
	}
	return created[0], nil
}

// mayStart shows package authority the same template with none of the actor's values: with its
// defaults, and a word that nobody can guess wherever a value is required.
func mayStart(tx *call.Tx, l *library, name string, start template.Start, chosen []template.Node) error {
	if !authority.Binds(tx.Actor) {
		return nil
	}
	unknown := rand.Text()
	neutral := template.Start{Title: unknown, Date: start.Date, Params: map[string]string{}}
	for param, declared := range l.find(name).Params {
		if declared.Default == nil {
			neutral.Params[param] = unknown
		}
	}
	stored, err := template.Expand(l.find, name, neutral)
	if err != nil {
		return words.Of(err).Refusal(api.CodeInvalid, "params")
	}
	return authority.MayStartTemplate(tx.Actor, tx.Roster, steps(chosen), steps(stored), unknown)
}

func steps(nodes []template.Node) []authority.Step {
	all := make([]authority.Step, len(nodes))
	awaited := template.AwaitedByCommands(nodes)
	for i, node := range nodes {
		all[i] = authority.Step{
			Title: node.Title, Outcome: node.WhenOutcome, Assignee: node.Assignee.Value, Capabilities: node.Capabilities.Value,
			GatesSubtasks: task.GatesSubtasks(node.Labels.Value), Profile: node.Profile.Value, BeforeCommand: awaited[node.Ref],
		}
		if node.Command.Has() {
			all[i].Command = &node.Command.Value
		}
	}
	return all
}
