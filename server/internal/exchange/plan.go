package exchange

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
	// warnings begin as a copy of the file's, since the transaction may run again.
	warnings *format.Warnings
	// existing holds the board's task for each id that the file gives or names.
	existing map[string]*task.Task
	// fresh holds the graph's ref for each other record.
	fresh map[string]string
	// byRef finds a fresh record by the graph's ref.
	byRef map[string]*format.Record
	// depths has the level of each fresh record, and orphans why some lose their parent.
	depths  map[string]int
	orphans map[string]words.Phrase
	// closedAbove has the nearest stored task above a fresh record, if that is closed.
	closedAbove map[string]string
	// untangled holds the dependencies that were dropped to open a cycle, as pairs of the graph's names.
	untangled map[[2]string]bool
}

func (p *plan) build(ctx context.Context) error {
	if err := p.match(ctx); err != nil {
		return err
	}
	if err := p.loadPreviewed(ctx); err != nil {
		return err
	}
	p.openCircles()
	for _, record := range p.file.Records {
		if p.fresh[record.Ref] != "" {
			p.graph.Tasks = append(p.graph.Tasks, p.task(record))
		}
	}
	return nil
}

// match finds what an earlier import made, and what an export of this very project names.
func (p *plan) match(ctx context.Context) error {
	identities, former, titles := map[string]string{}, map[string]string{}, map[string]string{}
	for _, record := range p.file.Records {
		for _, name := range record.Links() {
			identities[*name] = format.IdentityOf(*name)
		}
	}
	for _, record := range p.file.Records {
		identities[record.Ref], titles[record.Ref] = record.Identity, record.Title
		if record.FormerIdentity != "" {
			former[record.Ref] = record.FormerIdentity
		}
	}
	rows, err := exchangedb.New(p.set.Tx).TasksImported(ctx, p.graph.Project, slices.AppendSeq(slices.Collect(maps.Values(identities)), maps.Values(former)))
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
		if t := cmp.Or(byKey[imported[identity]], byKey[imported[former[name]]]); t != nil {
			p.existing[name] = t
		} else if t := byKey[strings.ToUpper(name)]; t != nil && (!inFile || t.Title == title) {
			p.existing[name] = t
		}
	}
	for _, record := range p.file.Records {
		if t := p.existing[record.Ref]; t == nil {
			p.fresh[record.Ref] = words.New("import.row", "row", record.Row).In(p.set.Tx.Language)
		} else if t.Title != record.Title {
			p.warnings.Warn(record.Row, words.New("import.renamed", "value", t.Key))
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

func (p *plan) task(r format.Record) task.New {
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
	drop := func(why words.Phrase) {
		p.warnings.Warn(r.Row, why)
		if n.Status == api.StatusTodo {
			n.Status = api.StatusBacklog
			p.warnings.Warn(r.Row, words.New("import.parked"))
		}
	}
	if name, several := p.assignee(r.Assignee); name != "" {
		if n.Assignee = api.Set(name); several {
			p.warnings.Warn(r.Row, words.New("import.several_assignees", "value", name))
		}
	} else if r.Assignee != "" {
		drop(words.New("import.no_assignee", "value", format.Short(r.Assignee)))
	}
	if why, orphaned := p.orphans[r.Ref]; orphaned {
		drop(why)
	} else if ref := p.resolve(r.Parent); ref != "" {
		n.Parent = api.Set(ref)
	} else if r.Parent != "" {
		drop(words.New("import.no_parent", "value", format.Short(r.Parent)))
	}
	for _, name := range r.DependsOn {
		if ref := p.resolve(name); ref != "" {
			n.DependsOn = api.Set(append(n.DependsOn.Value, ref))
		} else {
			drop(words.New("import.no_dependency", "value", format.Short(name)))
		}
	}
	for _, name := range r.Locked {
		n.Locked = append(n.Locked, p.resolve(name))
	}
	if r.When != nil {
		if ref := p.resolve(r.When.Task); ref != "" {
			n.When = &task.Condition{Task: ref, Outcome: r.When.Outcome}
		} else {
			drop(words.New("import.no_condition", "value", format.Short(r.When.Task)))
		}
	}
	return n
}

// assignee takes the first of the names, between commas, that can work in the project.
func (p *plan) assignee(names string) (name string, several bool) {
	for name := range strings.SplitSeq(names, ",") {
		member := p.set.Tx.Roster.Members[strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))]
		if member != nil && roster.CanWork(member.Member, p.graph.Project) {
			return member.Name, name != names
		}
	}
	return "", false
}

// resolve gives the key or ref of what the file names, or "".
func (p *plan) resolve(name string) string {
	if t := p.existing[name]; t != nil {
		return t.Key
	}
	return p.fresh[name]
}
