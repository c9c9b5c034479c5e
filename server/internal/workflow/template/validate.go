package template

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

var namePattern = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)

const (
	maxName     = 64
	maxProblems = 20
)

// isName counts the letters itself, since a counted repeat of all letters compiles to megabytes.
func isName(name string) bool {
	return utf8.RuneCountInString(name) <= maxName && namePattern.MatchString(name)
}

// checker collects every fault, so that an author mends them in one go.
type checker struct {
	*Template
	problems []error
}

func (c *checker) require(ok bool, path string, fault words.Phrase) {
	if !ok && len(c.problems) < maxProblems {
		c.problems = append(c.problems, c.ProblemAt(path, fault))
	}
}

func (t *Template) validate() error {
	c := &checker{Template: t}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		c.require(isName(name), "params."+name, words.New("template.parameter_name", "name", name))
		c.require(name != titleParam && name != dateParam, "params."+name, words.New("template.parameter_reserved", "placeholder", "{{"+name+"}}"))
		if t.Params[name] == nil {
			t.Params[name] = &Param{}
		}
	}
	c.fields("task", t.Task)
	c.require(len(t.Steps) > 0, "steps", words.New("template.no_steps"))
	index := map[Text]int{}
	for i, step := range t.Steps {
		_, repeated := index[step.ID]
		c.require(!repeated, stepPath(i)+".id", words.New("template.id_twice", "id", step.ID))
		index[step.ID] = i
	}
	for i, step := range t.Steps {
		c.step(stepPath(i), step, index)
	}
	if len(c.problems) == 0 {
		c.order(index)
	}
	if t.Schedule != nil {
		c.schedule(t.Schedule)
	}
	return errors.Join(c.problems...)
}

func stepPath(i int) string { return fmt.Sprintf("steps[%d]", i) }

func (c *checker) step(path string, step Step, index map[Text]int) {
	c.require(isName(string(step.ID)), path+".id", words.New("template.no_id"))
	c.require(strings.TrimSpace(string(step.Title)) != "", path+".title", words.New("template.no_title"))
	c.require(utf8.RuneCountInString(string(step.Title)) <= maxTitle, path+".title", words.New("template.long_title", "limit", maxTitle))
	c.placeholders(path+".title", step.Title)
	c.fields(path, step.Fields)
	for i, need := range step.Needs {
		_, known := index[need]
		c.require(known, fmt.Sprintf("%s.needs[%d]", path, i), words.New("template.unknown_step", "id", need))
	}
	if step.When != nil {
		_, known := index[step.When.Step]
		c.require(known, path+".when.step", words.New("template.unknown_step", "id", step.When.Step))
		c.require(step.When.Outcome != "", path+".when.outcome", words.New("template.no_outcome"))
		c.placeholders(path+".when.outcome", step.When.Outcome)
	}
	if step.Command != nil {
		c.require(step.Command.Name != "" && !placeholder.MatchString(string(step.Command.Name)), path+".command.name", words.New("template.command_name"))
		c.placeholders(path+".command.args", step.Command.Args...)
	}
	c.require(!step.Gated || !step.Advice, path+".advice", words.New("template.gated_advice"))
	c.require(step.Template == "" || (step.Command == nil && !step.Gated && !step.Advice), path+".template", words.New("template.nested_extras"))
	c.require(step.Template != "" || step.Params == nil, path+".params", words.New("template.stray_params"))
	for _, name := range slices.Sorted(maps.Keys(step.Params)) {
		c.placeholders(path+".params."+name, step.Params[name])
	}
}

func (c *checker) fields(path string, f Fields) {
	c.placeholders(path+".description", f.Description)
	c.placeholders(path+".acceptance", f.Acceptance)
	c.placeholders(path+".assignee", f.Assignee)
	c.placeholders(path+".profile", f.Profile)
	c.require(f.Profile == "" || placeholder.MatchString(string(f.Profile)) || api.ValidProfile(strings.ToLower(string(f.Profile))), path+".profile", words.New("input.profile"))
	c.placeholders(path+".labels", f.Labels...)
	c.placeholders(path+".capabilities", f.Capabilities...)
	c.within(path+".priority", f.Priority, 4)
	if p := f.Policy; p != nil {
		c.within(path+".policy.human_approvals", p.HumanApprovals, 10)
		c.within(path+".policy.agent_approvals", p.AgentApprovals, 10)
		c.require(p.Merge == nil || *p.Merge == api.MergeCommit || *p.Merge == api.MergeSquash, path+".policy.merge", words.New("input.one_of", "values", "merge, squash"))
	}
}

func (c *checker) within(path string, value *int, most int) {
	c.require(value == nil || (*value >= 0 && *value <= most), path, words.New("template.range", "limit", most))
}

func (c *checker) placeholders(path string, texts ...Text) {
	for _, text := range texts {
		for _, match := range placeholder.FindAllStringSubmatch(string(text), -1) {
			name := match[1]
			_, declared := c.Params[name]
			c.require(declared || name == titleParam || name == dateParam, path, words.New("template.undeclared", "placeholder", match[0]))
		}
	}
}

// order refuses steps that wait for one another.
func (c *checker) order(index map[Text]int) {
	finished := map[Text]bool{}
	var visit func(trail []string, id Text)
	visit = func(trail []string, id Text) {
		if len(c.problems) == maxProblems {
			return
		}
		if start := slices.Index(trail, string(id)); start >= 0 {
			c.require(false, stepPath(index[id])+".needs", words.New("template.cycle", "steps", strings.Join(trail[start:], " -> "), "first", id))
			return
		}
		if !finished[id] {
			for _, need := range c.Steps[index[id]].After() {
				visit(append(trail, string(id)), Text(need))
			}
			finished[id] = true
		}
	}
	for _, step := range c.Steps {
		visit(nil, step.ID)
	}
}

// After lists the ids of the steps that this one waits for: its needs, and the step that it tests.
func (s Step) After() []string {
	ids := []string{}
	for _, need := range s.Needs {
		ids = append(ids, string(need))
	}
	if s.When != nil {
		ids = append(ids, string(s.When.Step))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
