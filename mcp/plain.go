package mcp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
)

// Gemini refuses a list of types, additionalProperties and an object with no properties. OpenAI's strict mode
// refuses a map, and makes a model send every field. So a tool is shown without those, and restore turns what
// a model sends back into the operation's input. That input is itself always accepted.

// clearField stands in for null, which a plain schema cannot offer.
const clearField = "clear"

// noPriority is the blank of the one number whose zero means something.
const noPriority = "-1"

// summaries replace those of the operations that speak of null, or of what only a person may do.
var summaries = map[*api.Spec]string{
	api.AskAnswer.Spec:  "Answer a question that was put to you",
	api.TaskUpdate.Spec: "Edit a task",
	api.TaskMove.Spec:   "Start a backlog task or reopen a closed one (todo), put a todo task back (backlog), or cancel an open one",
}

// shortened replace the descriptions of fields that many tools repeat, or that speak of what only a person may do.
var shortened = map[string]string{
	"run": "Your run", "cursor": "A next_cursor", "profile": "Picks a runner's model", "answer": "",
	"to": "A manager agent to ask before any person", "for_person": "No agent may answer", "commands_only": "For runners",
	"priority": "0 is urgent, " + noPriority + " is unsaid",
}

func (t Tool) plainInput() *schema {
	input := t.input()
	input.makePlain()
	if assignee := input.Properties["assignee"]; assignee != nil && t.Spec == api.TaskAssign.Spec {
		assignee.Description = "Empty for anyone"
	}
	if types := input.Properties["types"]; types != nil && t.Spec == api.EventList.Spec {
		types.Description = "Such as message, for the chat alone"
	}
	if t.Spec == api.MRDiff.Spec {
		input.Properties[patch.OffsetField] = &schema{Type: huma.TypeInteger, Description: "The last result's next offset, for more files"}
	}
	if t.Spec == api.TaskUpdate.Spec {
		names := &schema{Type: huma.TypeString}
		for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
			if input.Properties[name].nullable {
				names.Enum = append(names.Enum, name)
			}
		}
		input.Properties[clearField] = &schema{Type: huma.TypeArray, Items: names, Description: "Fields to empty or turn off"}
	}
	return input
}

func (s *schema) makePlain() {
	switch {
	case s.isTime:
		s.Description = strings.TrimSuffix("RFC 3339 time. "+s.Description, ". ")
	case s.isMap:
		s.Type, s.Items = huma.TypeArray, &schema{Type: huma.TypeObject, Required: []string{"name", "value"},
			Properties: map[string]*schema{"name": {Type: huma.TypeString}, "value": {Type: huma.TypeString}}}
	case s.Items != nil:
		s.Items.makePlain()
	}
	for name, field := range s.Properties {
		if short, ok := shortened[name]; ok {
			field.Description = short
		}
		field.makePlain()
	}
}

// restore changes the arguments of a tool with this schema. What it does not recognise is left for the tracker to refuse.
func (s *schema) restore(args map[string]any) error {
	_, clears := args[clearField]
	clears = clears && s.Properties[clearField] != nil
	strict := s.filledIn(args)
	maps.DeleteFunc(args, func(name string, value any) bool {
		switch field := s.Properties[name]; {
		case field == nil || slices.Contains(s.Required, name):
			return false
		case name == "priority" && value != nil:
			return value == json.Number(noPriority)
		default:
			return (strict || clears) && field.unused(value) || strict && (value == false || value == json.Number("0"))
		}
	})
	for name, field := range s.Properties {
		items, isList := args[name].([]any)
		if isList && field.isMap {
			values, err := fromPairs(name, items)
			if args[name] = values; err != nil {
				return err
			}
			continue
		}
		for _, item := range items {
			if object, ok := item.(map[string]any); ok && field.Items != nil {
				if err := field.Items.restore(object); err != nil {
					return err
				}
			}
		}
	}
	if clears {
		return s.clear(args)
	}
	return nil
}

// filledIn recognises a call in strict mode, where a blank is the only way to leave a field out.
func (s *schema) filledIn(args map[string]any) bool {
	for name := range s.Properties {
		if _, given := args[name]; !given {
			return false
		}
	}
	return true
}

// unused reports a value that says nothing in any call. A model in strict mode has no other blank for a
// boolean or a number than false and zero, so there those count too.
func (s *schema) unused(value any) bool {
	switch v := value.(type) {
	case string:
		return v == ""
	case []any:
		return len(v) == 0
	case json.Number:
		return v == "0" && s.positive
	}
	return value == nil
}

func (s *schema) clear(args map[string]any) error {
	names, ok := args[clearField].([]any)
	if !ok && args[clearField] != nil {
		return api.Invalid(clearField, "must be an array of field names")
	}
	delete(args, clearField)
	for _, item := range names {
		name, _ := item.(string)
		if field := s.Properties[name]; field == nil || !field.nullable {
			return api.Invalid(clearField, "may name only %v", s.Properties[clearField].Items.Enum)
		}
		// In strict mode a model may repeat a number or a boolean as it stands, so clearing it wins over its value.
		if kind := s.Properties[name].Type; args[name] != nil && (kind == huma.TypeString || kind == huma.TypeArray) {
			return api.Invalid(clearField, "%s is also given a value; send only one of the two", name)
		}
		args[name] = nil
	}
	return nil
}

func fromPairs(field string, pairs []any) (map[string]any, error) {
	values := map[string]any{}
	for _, item := range pairs {
		pair, _ := item.(map[string]any)
		name, named := pair["name"].(string)
		if _, repeated := values[name]; !named || repeated || pair["value"] == nil {
			return nil, api.Invalid(field, "each item needs a name of its own, and a value")
		}
		values[name] = pair["value"]
	}
	return values, nil
}
