package authority

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// routes take a stream in place of an input.
var routes = []string{"export", "file.get", "file.put", "import"}

// declared lists the fields of a schema, nested ones as parent.child.
func declared(schema *huma.Schema) (paths []string) {
	switch {
	case schema.Ref != "":
		return declared(api.Schemas().SchemaFromRef(schema.Ref))
	case schema.Items != nil:
		return declared(schema.Items)
	}
	for name, property := range schema.Properties {
		paths = append(paths, name)
		for _, inner := range declared(property) {
			paths = append(paths, name+"."+inner)
		}
	}
	return paths
}

func TestEveryOperationAndEveryFieldHasAnEntry(t *testing.T) {
	t.Parallel()
	names := slices.Clone(routes)
	for _, spec := range api.Operations() {
		names = append(names, spec.Name)
		entry, listed := operations[spec.Name]
		if !assert.True(t, listed, "%s has no entry; say in table.go what a model may do with it", spec.Name) || entry.closed {
			continue
		}
		judged, reserved := strings.Fields(entry.fields+" "+entry.reserved), strings.Fields(entry.reserved)
		if spec.Write {
			judged = append(judged, strings.Fields(envelope)...)
		}
		paths := slices.DeleteFunc(declared(spec.InputSchema()), func(path string) bool {
			parent, _, nested := strings.Cut(path, ".")
			return nested && slices.Contains(reserved, parent)
		})
		assert.ElementsMatch(t, paths, judged, "the fields of %s against its entry in table.go", spec.Name)
		assert.False(t, entry.whilePaused && !spec.Write, spec.Name)
	}
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(operations)))
}

func TestEverySettingOfATaskComesToAnAct(t *testing.T) {
	t.Parallel()
	fields := slices.DeleteFunc(slices.Collect(maps.Keys(api.TaskUpdate.InputSchema().Properties)), func(name string) bool {
		return slices.Contains(strings.Fields(envelope+" task version expect"), name)
	})
	assert.ElementsMatch(t, fields, slices.Collect(maps.Keys(changes)))
}

func TestWhatTheTableLacksIsRefused(t *testing.T) {
	t.Parallel()
	agent := &call.Call{Actor: call.Actor{Member: api.Member{Name: "architect", Kind: api.KindAgent, Level: api.LevelManager}}, Roster: &roster.Roster{}}
	person := &call.Call{Actor: call.Actor{Member: api.Member{Name: "owner", Kind: api.KindHuman}}, Roster: &roster.Roster{}}
	type object = map[string]any
	for name, c := range map[string]struct {
		spec  *api.Spec
		input object
	}{
		"a new operation":           {&api.Spec{Name: "task.teleport"}, nil},
		"a new field":               {api.TaskUpdate.Spec, object{"task": "WEB-1", "urgent": true}},
		"a new field of an object":  {api.TaskUpdate.Spec, object{"policy": object{"ci": true, "lenient": true}}},
		"a new field within a list": {api.TaskPlan.Spec, object{"tasks": []any{object{"ref": "a"}, object{"policy": object{"lenient": true}}}}},
		"a reserved field":          {api.MemberUpdate.Spec, object{"runner": true}},
	} {
		err := Table{}.Request(agent, c.spec, c.input)
		if assert.Equal(t, api.CodeForbidden, api.CodeOf(err), name) {
			assert.Contains(t, err.Error(), "ask a person", name)
		}
		assert.NoError(t, Table{}.Request(person, c.spec, c.input), name)
	}
	assert.Equal(t, api.CodeForbidden, api.CodeOf(May(agent.Actor, nil, nil, Act("teleport it"))))
}

func TestTheManualStatesTheActs(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/security.md")
	require.NoError(t, err)
	for act, despite := range acts {
		says := act.Phrase().String()
		row := "| " + strings.ToUpper(says[:1]) + says[1:] + " |"
		for _, protection := range []Protection{InPlan, BeforeCommand, AboveCommand} {
			row += map[bool]string{true: " yes |", false: " no |"}[despite&protection != 0]
		}
		assert.True(t, strings.Contains(string(manual), row), "docs/security.md lacks the row %s", row)
		assert.Zero(t, despite&HasCommand, act)
	}
}
