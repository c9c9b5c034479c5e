package template

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Every template has these two parameters.
const (
	titleParam = "title"
	dateParam  = "date"
)

const (
	maxTitle = 300
	// maxGraphBytes bounds what repeated parameters and nested templates can add up to.
	maxGraphBytes = 4 << 20
	// textOverhead is what a text counts for beside its letters, so that many short ones are not free.
	textOverhead = 16
)

// RootRef is the ref of the task that holds a started template's steps.
const RootRef = "/"

var placeholder = regexp.MustCompile(`\{\{\s*(\pL[\pL\pN_-]*)\s*\}\}`)

// Node is one task of an expanded template. Its parent, dependencies and condition name refs.
type Node struct {
	api.PlannedTask
	Advice      bool
	WhenRef     string
	WhenOutcome string
}

// Library finds a template by name, or returns nil.
type Library func(name string) *Template

// Start is what a template is started with.
type Start struct {
	Title  string
	Date   string
	Params map[string]string
}

// Check expands a template with stand-in values, to find the faults in its nested templates.
func Check(library Library, name string) error {
	params := map[string]string{}
	if t := library(name); t != nil {
		for param := range t.Params {
			params[param] = "x"
		}
	}
	_, err := Expand(library, name, Start{Title: "x", Params: params})
	return err
}

// Expand copies a template into tasks, each after its parent.
func Expand(library Library, name string, start Start) ([]Node, error) {
	e := &expansion{library: library}
	root := Node{PlannedTask: api.PlannedTask{Ref: RootRef, Title: start.Title}}
	if err := e.template([]string{name}, root, start); err != nil {
		return nil, err
	}
	return e.nodes, nil
}

type expansion struct {
	library Library
	nodes   []Node
	bytes   int
}

// template adds root, and under it the steps of the last template of the trail.
func (e *expansion) template(trail []string, root Node, start Start) error {
	name := trail[len(trail)-1]
	t := e.library(name)
	switch {
	case t == nil:
		return words.New("template.no_nested", "template", name)
	case slices.Index(trail, name) < len(trail)-1:
		return words.New("template.recursive", "templates", strings.Join(trail, " -> "))
	case len(trail) >= api.MaxTaskDepth:
		return words.New("template.too_deep", "limit", api.MaxTaskDepth-1)
	}
	values, err := t.bind(start)
	if err != nil {
		return err
	}
	e.fill(&root.TaskFields, t.Task, values)
	e.nodes = append(e.nodes, root)
	for i, step := range t.Steps {
		node := e.step(root.Ref, step, values)
		if step.Template == "" {
			e.nodes = append(e.nodes, node)
		} else {
			nested := Start{Title: node.Title, Date: start.Date, Params: map[string]string{}}
			for param, text := range step.Params {
				nested.Params[param] = e.substitute(text, values)
			}
			if err := e.template(append(trail, strings.ToLower(string(step.Template))), node, nested); err != nil {
				return t.ProblemAt(stepPath(i)+".template", words.New("template.nested", "template", step.Template, "fault", err))
			}
		}
		if len(e.nodes) > MaxTasks || e.bytes > maxGraphBytes {
			return t.ProblemAt(stepPath(i), words.New("template.too_many_tasks", "limit", MaxTasks))
		}
	}
	return nil
}

// bind gives every parameter its value.
func (t *Template) bind(start Start) (map[string]string, error) {
	declared := slices.Sorted(maps.Keys(t.Params))
	values := map[string]string{titleParam: start.Title, dateParam: start.Date}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(start.Params)) {
		switch {
		case t.Params[name] != nil || len(problems) == maxProblems:
		case len(declared) == 0:
			problems = append(problems, words.New("template.no_parameters", "name", name))
		default:
			problems = append(problems, words.New("template.unknown_parameter", "name", name, "known", strings.Join(declared, ", ")))
		}
	}
	for _, name := range declared {
		if value, given := start.Params[name]; given {
			values[name] = value
		} else if fallback := t.Params[name].Default; fallback != nil {
			values[name] = string(*fallback)
		} else {
			problems = append(problems, words.New("template.parameter_required", "name", name))
		}
	}
	return values, errors.Join(problems...)
}

func (e *expansion) step(parent string, step Step, values map[string]string) Node {
	ref := func(id string) string { return parent + id + "/" }
	node := Node{Advice: step.Advice}
	node.Ref, node.Parent = ref(string(step.ID)), api.Set(parent)
	node.Title = e.title(step.Title, values)
	e.fill(&node.TaskFields, step.Fields, values)
	for _, id := range step.After() {
		node.DependsOn = api.Set(append(node.DependsOn.Value, ref(id)))
	}
	if step.When != nil {
		node.WhenRef, node.WhenOutcome = ref(string(step.When.Step)), e.substitute(step.When.Outcome, values)
	}
	if step.Gated {
		node.Gated = api.Set(true)
	}
	if step.Command != nil {
		command := api.Command{Name: string(step.Command.Name), Args: []string{}}
		for _, arg := range step.Command.Args {
			command.Args = append(command.Args, e.substitute(arg, values))
		}
		node.Command = api.Set(command)
	}
	return node
}

// title keeps a title to one line within its limit, whatever the parameters add.
func (e *expansion) title(text Text, values map[string]string) string {
	title := []rune(strings.Join(strings.Fields(e.substitute(text, values)), " "))
	if len(title) > maxTitle {
		return string(title[:maxTitle-1]) + "…"
	}
	return string(title)
}

// fill sets the fields that are still unset, so that a step overrides its nested template's root.
func (e *expansion) fill(to *api.TaskFields, from Fields, values map[string]string) {
	text := func(field *api.Patch[string], text Text) {
		if value := strings.TrimSpace(e.substitute(text, values)); value != "" && !field.Given {
			*field = api.Set(value)
		}
	}
	list := func(field *api.Patch[[]string], texts []Text) {
		seen := map[string]bool{"": true}
		for _, value := range field.Value {
			seen[value] = true
		}
		for _, text := range texts {
			if value := strings.TrimSpace(e.substitute(text, values)); !seen[value] {
				seen[value], *field = true, api.Set(append(field.Value, value))
			}
		}
	}
	text(&to.Description, from.Description)
	text(&to.Acceptance, from.Acceptance)
	text(&to.Profile, from.Profile)
	text(&to.Assignee, from.Assignee)
	list(&to.Labels, from.Labels)
	list(&to.Capabilities, from.Capabilities)
	if !to.Priority.Given {
		to.Priority = api.SetIfAny(from.Priority)
	}
	if !to.Feature.Given {
		to.Feature = api.SetIfAny(from.Feature)
	}
	if from.Policy != nil {
		to.Policy = api.Set(from.Policy.patch().Merged(to.Policy.Value))
	}
}

// substitute makes one pass, so a value that looks like a parameter stays as it is.
func (e *expansion) substitute(text Text, values map[string]string) string {
	if e.bytes += len(text) + textOverhead; e.bytes > maxGraphBytes {
		return ""
	}
	return placeholder.ReplaceAllStringFunc(string(text), func(match string) string {
		value := values[strings.TrimSpace(strings.Trim(match, "{}"))]
		if e.bytes += len(value); e.bytes > maxGraphBytes {
			return ""
		}
		return value
	})
}
