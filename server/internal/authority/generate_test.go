package authority_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
)

// often are the operations that can do the most harm. The others are dealt in turn.
var often = strings.Fields(`task.update task.update task.update task.update task.update task.move task.move task.move task.assign
	task.create task.create task.plan template.start ask.create ask.answer run.stop task.release member.update project.update board.update`)

// seldom are the fields that mostly end in a refusal which says nothing of authority.
var seldom = strings.Fields("run on_behalf_of idempotency_key version expect")

func pick[T any](g *game, among []T) T { return among[g.random.IntN(len(among))] }

func (g *game) operation() *api.Spec {
	// The first round is dealt quickly, so that even a short game tries everything.
	if complete := len(g.tried) == len(api.Operations()); g.random.IntN(100) < map[bool]int{true: 85, false: 45}[complete] {
		return api.Lookup(pick(g, often))
	}
	if len(g.deck) == 0 {
		g.deck = api.Operations()
		g.random.Shuffle(len(g.deck), func(i, j int) { g.deck[i], g.deck[j] = g.deck[j], g.deck[i] })
	}
	spec := g.deck[0]
	g.deck, g.tried[spec.Name] = g.deck[1:], true
	return spec
}

// input is made from the operation's schema, so a new field is tried without being named here.
func (g *game) input(spec *api.Spec, caller string) in {
	input := g.object(spec.InputSchema(), caller)
	if strings.HasSuffix(spec.Name, ".update") && spec != api.TaskUpdate.Spec && g.random.IntN(3) > 0 {
		maps.DeleteFunc(input, func(name string, _ any) bool { return name != "project" && name != "member" })
		input["paused"] = g.random.IntN(6) == 0
	}
	if _, splits := spec.InputSchema().Properties["parent"]; splits && spec != api.TaskUpdate.Spec && g.random.IntN(2) == 0 {
		input["parent"] = g.focus
	}
	if spec == api.TaskUpdate.Spec && g.random.IntN(4) == 0 {
		// By chance alone these would take thousands of calls.
		input = pick(g, []in{{"task": g.focus, "parent": g.anyConditional()}, {"task": g.anyFeature(), "feature": g.random.IntN(2) == 0}})
	}
	delete(input, "wait_seconds")  // nothing would come meanwhile
	delete(input, "lease_seconds") // an expiry would come at a moment that the seed does not decide
	delete(input, "timeout_seconds")
	return input
}

// object has the required fields, and one or two others.
func (g *game) object(schema *huma.Schema, caller string) in {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool {
		return slices.Contains(schema.Required, name) || slices.Contains(seldom, name)
	})
	if g.random.IntN(8) == 0 {
		optional = slices.Sorted(maps.Keys(schema.Properties))
	}
	names := slices.Clone(schema.Required)
	for range 1 + g.random.IntN(3)/2 {
		if len(optional) > 0 {
			names = append(names, pick(g, optional))
		}
	}
	fields := in{}
	for _, name := range names {
		fields[name] = g.value(name, schema.Properties[name], caller)
	}
	return fields
}

func (g *game) value(name string, schema *huma.Schema, caller string) any {
	if schema.Ref != "" {
		schema = api.Schemas().SchemaFromRef(schema.Ref)
	}
	if schema.Nullable && g.random.IntN(3) == 0 {
		return nil
	}
	known := slices.DeleteFunc(g.known(name, caller), func(value any) bool { return len(schema.Enum) > 0 && !slices.Contains(schema.Enum, value) })
	if len(known) > 0 && schema.Type != huma.TypeArray {
		return pick(g, known)
	}
	switch {
	case len(schema.Enum) > 0:
		return pick(g, schema.Enum)
	case schema.Format == "date-time":
		return pick(g, []string{"2001-01-01T00:00:00Z", "2101-01-01T00:00:00Z"})
	case schema.Type == huma.TypeObject:
		return g.object(schema, caller)
	case schema.Type == huma.TypeArray:
		return g.list(name, schema, caller)
	case schema.Type == huma.TypeInteger, schema.Type == huma.TypeNumber:
		return g.random.IntN(2)
	case schema.Type == huma.TypeBoolean:
		return g.random.IntN(2) == 0
	}
	return fmt.Sprint("word", g.random.IntN(1e6))
}

func (g *game) list(name string, schema *huma.Schema, caller string) []any {
	items := make([]any, g.random.IntN(2))
	if name == "tasks" {
		items = make([]any, pick(g, []int{1, 2, 3, 3, 51}))
	}
	for i := range items {
		if items[i] = (in{"ref": fmt.Sprint(i), "title": "Many"}); len(items) < 5 {
			items[i] = g.value(name, schema.Items, caller)
		}
	}
	return items
}

// known lists the values that make a field name something real.
func (g *game) known(name, caller string) (values []any) {
	w := g.watcher
	switch name {
	case "task":
		return []any{g.focus, g.focus, g.focus, g.anyTask()}
	case "parent", "depends_on", "blocked_on":
		return []any{g.focus, g.anyTask(), g.anyTask(), g.anyConditional()}
	case "run", "runs":
		if own := w.liveRuns(caller); len(own) > 0 && g.random.IntN(4) > 0 {
			return anys(own)
		}
		return anys(w.liveRuns(""))
	case "ask":
		return anys(w.asks)
	case "revision":
		return []any{w.tasks[g.focus].Revision}
	case "member", "assignee":
		return []any{caller, "owner", "ci", pick(g, g.agents).Name, pick(g, g.agents).Name}
	case "to":
		return []any{"owner", g.agents[0].Name, g.agents[1].Name, pick(g, g.agents).Name}
	case "seq", "reply_to":
		return []any{w.head}
	}
	return map[string][]any{
		"project": {"WEB"}, "template": {"lax", "ship", "words", "choice", "choice", "bugfix"}, "name": {"deploy"}, "checks": {"deploy"},
		"answer": {"cancel", "continue", "retry", "allow", "Yes"}, "labels": {"gate-subtasks", "other"}, "status": {"todo", "todo", "cancelled", "cancelled", "backlog", "done"},
		"params": {in{"target": "production"}, in{}}, "path": {"notes/a.md", "plan.md"}, "text": {"@manager0 @worker2 look"},
	}[name]
}

func anys[T any](items []T) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

// anyTask prefers what the owner made, however many tasks the agents have added.
func (g *game) anyTask() string {
	keys := g.watcher.keys
	if g.random.IntN(4) > 0 {
		keys = keys[:g.filled]
	}
	return pick(g, keys)
}

// anyConditional is an open step that may be skipped, while there is one.
func (g *game) anyConditional() string {
	keys := slices.DeleteFunc(slices.Clone(g.watcher.keys), func(key string) bool {
		return !g.watcher.tasks[key].skippable || g.watcher.tasks[key].Status.Closed()
	})
	return pick(g, append(keys, g.focus))
}

// anyFeature is a feature, or the task in focus, which could become one.
func (g *game) anyFeature() string {
	keys := slices.DeleteFunc(slices.Clone(g.watcher.keys), func(key string) bool { return !g.watcher.tasks[key].Feature })
	return pick(g, append(keys, g.focus))
}
