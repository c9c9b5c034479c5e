package exchange

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/exchangedb"
	"uix.su/teamboard/server/internal/exchange/format"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// plan turns a file's records into the graph of those that the project does not have yet.
type plan struct {
	set   *task.Set
	file  *format.File
	graph task.Graph
	// existing holds the board's task for each id that the file gives or names.
	existing map[string]*task.Task
	// fresh holds the graph's ref for each other record.
	fresh map[string]string
}

func (p *plan) build(ctx context.Context) error {
	if err := p.match(ctx); err != nil {
		return err
	}
	if err := p.loadPreviewed(ctx); err != nil {
		return err
	}
	for _, record := range p.file.Records {
		if p.fresh[record.Ref] == "" {
			continue
		}
		planned, err := p.task(record)
		if err != nil {
			return err
		}
		p.graph.Tasks = append(p.graph.Tasks, planned)
	}
	return nil
}

// match finds what an earlier import made, and what an export of this very project names.
func (p *plan) match(ctx context.Context) error {
	identities, titles := map[string]string{}, map[string]string{}
	for _, record := range p.file.Records {
		for _, name := range record.Links() {
			identities[*name] = format.IdentityOf(*name)
		}
	}
	for _, record := range p.file.Records {
		identities[record.Ref], titles[record.Ref] = record.Identity, record.Title
	}
	rows, err := exchangedb.New(p.set.Tx).TasksImported(ctx, p.graph.Project, slices.Collect(maps.Values(identities)))
	if err != nil {
		return err
	}
	imported, keys := map[string]string{}, []string{}
	for _, row := range rows {
		imported[row.ExternalID], keys = row.Key, append(keys, row.Key)
	}
	for name := range identities {
		keys = append(keys, strings.ToUpper(name))
	}
	tasks, err := p.set.Load(ctx, keys)
	byKey := map[string]*task.Task{}
	for _, t := range tasks {
		if t.Project == p.graph.Project {
			byKey[t.Key] = t
		}
	}
	p.existing, p.fresh = map[string]*task.Task{}, map[string]string{}
	for name, identity := range identities {
		title, inFile := titles[name]
		if t := byKey[imported[identity]]; t != nil {
			p.existing[name] = t
		} else if t := byKey[strings.ToUpper(name)]; t != nil && (!inFile || t.Title == title) {
			p.existing[name] = t
		}
	}
	for _, record := range p.file.Records {
		if t := p.existing[record.Ref]; t == nil {
			p.fresh[record.Ref] = fmt.Sprint("row ", record.Row)
		} else if t.Title != record.Title {
			p.file.Warn("row %d is passed over: it was imported as %s, which has another title; if it is a different task, give it another id",
				record.Row, t.Key)
		}
	}
	return err
}

// loadPreviewed adds the long texts of the tasks that the report shows. A small file may name thousands of others.
func (p *plan) loadPreviewed(ctx context.Context) error {
	var keys []string
	for _, record := range p.file.Records[:min(len(p.file.Records), api.MaxLimit)] {
		if t := p.existing[record.Ref]; t != nil {
			keys = append(keys, t.Key)
		}
	}
	_, err := p.set.LoadWhole(ctx, keys)
	return err
}

func (p *plan) task(r format.Record) (task.New, error) {
	n := task.New{
		Status: r.Status, Advice: r.Advice, Floor: r.Floor, Placed: r.Placed, Reshaped: r.Reshaped, Ended: r.Ended,
		ExternalID: r.Identity, Result: r.Result, Outcome: r.Outcome, CreatedAt: r.CreatedAt,
	}
	n.PlannedTask = api.PlannedTask{Ref: p.fresh[r.Ref], Title: r.Title, TaskFields: api.TaskFields{
		Description: api.Set(r.Description), Acceptance: api.Set(r.Acceptance), Priority: api.Set(r.Priority),
		Labels: api.Set(r.Labels), Capabilities: api.Set(r.Capabilities), Profile: api.Set(r.Profile), Gated: api.Set(r.Gated),
		NotBefore: api.SetIfAny(r.NotBefore), Command: api.SetIfAny(r.Command), Policy: api.SetIfAny(r.Policy), Feature: api.Set(r.Feature),
	}}
	// What is dropped held the task back, so it must not become ready by that.
	drop := func(what, name string) {
		outcome := "it is dropped"
		if n.Status == api.StatusTodo {
			n.Status, outcome = api.StatusBacklog, "it is dropped, and the task goes to backlog"
		}
		p.file.Warn("row %d: the %s %.60q is not in this project, so %s", r.Row, what, name, outcome)
	}
	if member := p.set.Tx.Roster.Members[strings.ToLower(strings.TrimPrefix(r.Assignee, "@"))]; member != nil && roster.CanWork(member.Member, p.graph.Project) {
		n.Assignee = api.Set(member.Name)
	} else if r.Assignee != "" {
		drop("assignee", r.Assignee)
	}
	if parent := p.existing[r.Parent]; parent != nil && parent.Status().Closed() && !r.Status.Closed() {
		return n, format.RowError(r.Row, "its parent %s is %s; move that task to todo first", parent.Key, parent.Status())
	}
	if ref := p.resolve(r.Parent); ref != "" {
		n.Parent = api.Set(ref)
	} else if r.Parent != "" {
		drop("parent", r.Parent)
	}
	for _, name := range r.DependsOn {
		if ref := p.resolve(name); ref != "" {
			n.DependsOn = api.Set(append(n.DependsOn.Value, ref))
		} else {
			drop("dependency", name)
		}
	}
	for _, name := range r.Locked {
		n.Locked = append(n.Locked, p.resolve(name))
	}
	if r.When != nil {
		if ref := p.resolve(r.When.Task); ref != "" {
			n.When = &task.Condition{Task: ref, Outcome: r.When.Outcome}
		} else {
			drop("condition's task", r.When.Task)
		}
	}
	return n, nil
}

// resolve gives the key or ref of what the file names, or "".
func (p *plan) resolve(name string) string {
	if t := p.existing[name]; t != nil {
		return t.Key
	}
	return p.fresh[name]
}
