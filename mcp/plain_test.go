package mcp_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/tooltest"
	"uix.su/teamboard/mcp"
	"uix.su/teamboard/server/servertest"
)

func manager(t *testing.T) (*servertest.Server, string) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	return s, s.Member("lead", api.KindAgent, api.MemberFields{Level: api.LevelManager}).Token
}

func TestSchemasArePlainAndTheRulesKeepToThem(t *testing.T) {
	s, token := manager(t)
	tools := tooltest.List(t, s.URL()+"/mcp", token)
	tools.RequirePlain(t)
	assert.Equal(t, new(true), tools["task_move"].Annotations.DestructiveHint)
	assert.Equal(t, new(false), tools["task_create"].Annotations.DestructiveHint)
	assert.Empty(t, tools.Faults(strings.ReplaceAll(mcp.Rules(), "`lease_lost`", "That refusal")))

	for _, wrong := range []string{"Give `parent: null`.", "Call `task_move` with `status: \"done\"`.", "Give `task_get` a `reason`.", "Call run_end."} {
		assert.Len(t, tools.Faults(wrong), 1, wrong)
	}
}

// The tracker's refusals are read from its source, since no test provokes them all.
func TestRefusalsAskForNothingThatAToolForbids(t *testing.T) {
	s, bearer := manager(t)
	tools := tooltest.List(t, s.URL()+"/mcp", bearer)
	for _, pkg := range []string{"authority", "task", "review", "dispatch", "run", "chat", "ask", "file", "budget", "workflow", "call"} {
		for _, text := range tooltest.Sentences(t, "../server/internal/"+pkg) {
			assert.Empty(t, tools.Faults(text), "%s: %s", pkg, text)
		}
	}

	c := dial(t, s.URL()+"/mcp", bearer)
	assert.Contains(t, refused(t, api.CodeNotFound, call(t, c, "file_read", object{"project": "WEB", "path": "a"})).Detail, "; file_list shows")
	assert.Equal(t, "There is no project “APP”", refused(t, api.CodeNotFound, call(t, c, "file_list", object{"project": "APP"})).Detail)
}

// The skill is about HTTP, so its fields and values are held against the operations' own schemas.
func TestTheSkillListsOnlyWhatOperationsTake(t *testing.T) {
	field := regexp.MustCompile("(?m)^- `(\\w+)` \\(([^,)]+)")
	for _, section := range strings.Split(mcp.Skill("http://board"), "\n### ")[1:] {
		name, _, _ := strings.Cut(section, "\n")
		for _, match := range field.FindAllStringSubmatch(section, -1) {
			declared := api.Lookup(name).InputSchema().Properties[match[1]]
			require.NotNil(t, declared, "%s has no %s", name, match[1])
			if values := strings.Split(match[2], " | "); len(values) > 1 && declared.Items == nil {
				assert.Subset(t, declared.Enum, values, name)
			}
		}
	}
	assert.Contains(t, mcp.Skill("http://board"), "`status` (backlog | todo | cancelled, required)")
}

func TestAFieldIsClearedByNameOrWithNull(t *testing.T) {
	s, token := manager(t)
	c := dial(t, s.URL()+"/mcp", token)
	var task api.Task
	decode(t, call(t, c, "task_create", object{"project": "WEB", "title": "Greet", "description": "Warmly", "acceptance": "It greets",
		"labels": []string{"ui"}, "assignee": "lead", "not_before": "2099-01-01T00:00:00Z"}), &task)
	decode(t, call(t, c, "task_update", object{"task": task.Key, "clear": []string{"not_before"}}), new(api.Task))
	decode(t, call(t, c, "task_update", object{"task": task.Key, "labels": nil, "acceptance": ""}), new(api.Task))
	for _, anyone := range []any{"", nil} {
		decode(t, call(t, c, "task_assign", object{"task": task.Key, "assignee": "lead"}), new(api.Task))
		decode(t, call(t, c, "task_assign", object{"task": task.Key, "assignee": anyone}), new(api.Task))
		assert.Empty(t, s.Task(task.Key).Assignee)
	}
	for _, wrong := range []object{{"clear": "labels"}, {"clear": []any{"title"}}, {"clear": []any{1}}, {"clear": []any{"description"}, "description": "New"}} {
		wrong["task"] = task.Key
		assert.Equal(t, "clear", refused(t, api.CodeInvalid, call(t, c, "task_update", wrong)).Field)
	}
	after := s.Task(task.Key)
	description, acceptance := after.Texts()
	assert.Equal(t, []any{"Warmly", "", 0, true}, []any{description, acceptance, len(after.Labels), after.NotBefore == nil})
}

func TestACallInStrictModeChangesOnlyWhatItMeans(t *testing.T) {
	s, token := manager(t)
	c, tools := dial(t, s.URL()+"/mcp", token), tooltest.List(t, s.URL()+"/mcp", token)
	key := s.Todo("WEB", "Greet", api.TaskFields{Description: api.Set("Warmly"), Labels: api.Set([]string{"ui"})}).Key

	for _, blanks := range []object{{}, {"string": "", "array": []any{}}} {
		filled := func(properties, given object) object {
			for name, field := range properties {
				if _, ok := given[name]; !ok {
					given[name] = blanks[field.(object)["type"].(string)]
				}
			}
			return given
		}
		strict := func(tool string, given object) {
			t.Helper()
			decode(t, call(t, c, tool, filled(tools[tool].InputSchema.Properties, given)), new(json.RawMessage))
		}
		strict("task_update", object{"task": key, "priority": 0, "version": 0})
		task := s.Task(key)
		assert.Equal(t, []any{"Greet", "Warmly", []string{"ui"}, 0}, []any{task.Title, *task.Description, task.Labels, task.Priority})

		planned := tools["task_plan"].InputSchema.Properties["tasks"].(object)["items"].(object)["properties"].(object)
		strict("task_plan", object{"project": "WEB", "tasks": []any{filled(planned, object{"ref": "a", "title": "Plan"})}})
		strict("task_list", object{"limit": 0})
		strict("chat_send", object{"text": "Hello", "reply_to": 0})
		strict("board_digest", object{})
	}
}

// Strict mode allows no null here, so a model sends false and zero for what it does not mean.
func TestFalseAndZeroAreBlanksInStrictMode(t *testing.T) {
	s, token := manager(t)
	c, tools := dial(t, s.URL()+"/mcp", token), tooltest.List(t, s.URL()+"/mcp", token)
	strict := func(tool string, given object, result any) {
		t.Helper()
		blanks := object{"string": "", "array": []any{}, "boolean": false, "integer": 0}
		for name, field := range tools[tool].InputSchema.Properties {
			if _, ok := given[name]; !ok {
				given[name] = blanks[field.(object)["type"].(string)]
			}
		}
		decode(t, call(t, c, tool, given), result)
	}
	var task api.Task
	strict("task_create", object{"project": "WEB", "title": "Export", "status": "backlog", "feature": true, "gated": true, "priority": -1}, &task)
	assert.Equal(t, 2, task.Priority)
	key := task.Key
	state := func() []any { task := s.Task(key); return []any{task.Title, task.Feature, task.Gated, task.Priority} }

	strict("task_update", object{"task": key, "priority": 3}, &task)
	strict("task_update", object{"task": key, "title": "Export as CSV", "priority": -1}, &task)
	assert.Equal(t, []any{"Export as CSV", true, true, 3}, state())
	strict("task_update", object{"task": key, "clear": []any{"feature"}, "priority": 0}, &task)
	assert.Equal(t, []any{"Export as CSV", false, true, 0}, state())

	decode(t, call(t, c, "task_update", object{"task": key, "feature": true, "priority": -1}), &task)
	assert.Equal(t, []any{"Export as CSV", true, true, 0}, state())
	decode(t, call(t, c, "task_update", object{"task": key, "feature": false, "clear": []any{"labels"}}), &task)
	assert.False(t, s.Task(key).Feature, "a model that may leave a field out means its false")

	s.Todo("WEB", "Ready", api.TaskFields{})
	var tasks api.List[api.Task]
	strict("task_list", object{"order": "priority"}, &tasks)
	assert.Len(t, tasks.Items, 2)
	var events api.List[struct{ Seq int64 }]
	strict("event_list", object{}, &events)
	assert.Greater(t, events.Items[0].Seq, events.Items[1].Seq)
}

func TestATemplatesParametersArePairsOrAnObject(t *testing.T) {
	s, token := manager(t)
	c := dial(t, s.URL()+"/mcp", token)
	start := func(params any) object {
		return object{"template": "bugfix", "project": "WEB", "title": "Crash", "params": params}
	}
	for _, params := range []any{[]object{{"name": "details", "value": "On start"}}, object{"details": "On start"}} {
		var task api.Task
		decode(t, call(t, c, "template_start", start(params)), &task)
		assert.Contains(t, *s.Task(task.Key).Description, "On start")
	}
	for _, wrong := range []any{[]any{"details"}, []object{{"name": "details"}}, []object{{"name": "a", "value": "1"}, {"name": "a", "value": "2"}}} {
		assert.Equal(t, "params", refused(t, api.CodeInvalid, call(t, c, "template_start", start(wrong))).Field)
	}
}

func TestEveryMoveOnOfferWorks(t *testing.T) {
	s, token := manager(t)
	c := dial(t, s.URL()+"/mcp", token)
	key := s.Todo("WEB", "Greet", api.TaskFields{}).Key
	for _, status := range tooltest.List(t, s.URL()+"/mcp", token)["task_move"].InputSchema.Properties["status"].(object)["enum"].([]any) {
		decode(t, call(t, c, "task_move", object{"task": key, "status": status}), new(api.Task))
		assert.EqualValues(t, status, s.Task(key).Status)
	}
	// A person's client could always close a task.
	key = s.Todo("WEB", "Wave", api.TaskFields{}).Key
	decode(t, call(t, dial(t, s.URL()+"/mcp", s.Member("anna", api.KindHuman, api.MemberFields{Level: api.LevelManager}).Token), "task_move", object{"task": key, "status": "done"}), new(api.Task))
}
