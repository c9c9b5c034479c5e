package server_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// samples are valid values for input fields, by the field's name, so that a
// valid input can be derived for any operation from its schema.
type samples map[string]any

// newSamples fills a project with one of each thing, whose texts all hold word.
func newSamples(t *testing.T, s *st.Server, key, word string) samples {
	t.Helper()
	st.Do(t, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Key: key, Name: word})
	task := s.Todo(key, word, api.TaskFields{})
	agent := s.Agent("holder-" + key)
	run := st.Do(t, agent, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Run
	fence := api.RunWrite{Run: run.ID}
	st.Do(t, agent, api.RunAppend, api.RunAppendInput{RunWrite: fence, Entries: []api.Entry{{Kind: api.EntryText, Text: word}}})
	ask := st.Do(t, agent, api.AskCreate, api.AskCreateInput{RunWrite: fence, Kind: api.AskPermission, Text: word})
	message := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: task.Key, Text: word})
	file := st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: key, Path: "plan.md", Text: word})
	return samples{
		"project": key, "task": task.Key, "parent": task.Key, "depends_on": []any{task.Key}, "run": run.ID, "ask": ask.ID,
		"seq": message.Seq, "reply_to": message.Seq, "attachments": []any{file.ID}, "path": file.Path,
		"member": "owner", "assignee": "owner", "identity": "telegram:1", "template": "bugfix", "answer": api.Allow,
	}
}

// input holds the operation's required fields and the named optional ones.
func (s samples) input(spec *api.Spec, optional ...string) map[string]any {
	return s.object(spec.InputSchema(), optional)
}

func (s samples) object(schema *huma.Schema, optional []string) map[string]any {
	fields := map[string]any{}
	for _, name := range slices.Concat(schema.Required, optional) {
		if property := schema.Properties[name]; property != nil {
			fields[name] = s.value(name, property)
		}
	}
	return fields
}

func (s samples) value(name string, schema *huma.Schema) any {
	switch known, ok := s[name]; {
	case ok:
		return known
	case schema.Ref != "":
		return s.value(name, api.Schemas().SchemaFromRef(schema.Ref))
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	}
	switch schema.Type {
	case huma.TypeObject:
		return s.object(schema, nil)
	case huma.TypeArray:
		return []any{s.value("", schema.Items)}
	case huma.TypeInteger, huma.TypeNumber:
		return 1
	case huma.TypeBoolean:
		return true
	}
	return "sample"
}

func fieldNames(spec *api.Spec) []string {
	return slices.Sorted(maps.Keys(spec.InputSchema().Properties))
}

// lastingEvents is the log without presence, which comes by itself.
func lastingEvents(s *st.Server) []api.Event {
	return slices.DeleteFunc(s.Events(), func(e api.Event) bool {
		return e.Type == api.EventAgentConnected || e.Type == api.EventAgentOffline
	})
}
