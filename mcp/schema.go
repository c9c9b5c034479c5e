package mcp

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"uix.su/teamboard/api"
)

// unlisted fields are accepted but not shown, at any depth: they are for
// bridges, programs or people, and a model pays for the list on every turn.
var unlisted = []string{"idempotency_key", "on_behalf_of", "guest", "command", "policy", "expect", "create", "transcribe", "answers"}

// schema is the part of JSON Schema that helps a model. It has no references,
// which many clients do not follow, and leaves lengths to the tracker's refusals.
type schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitzero"`

	// These are not sent; see plain.go.
	isTime, isMap, nullable, positive bool
}

// effects says which writes replace or undo something, and so may be worth a client's question. The others only add.
var effects = map[*api.Spec]struct{ destructive, idempotent bool }{
	api.TaskUpdate.Spec: {true, true},
	api.TaskAssign.Spec: {true, true},
	api.TaskMove.Spec:   {true, true},
	api.FileWrite.Spec:  {true, false},
}

func (t Tool) describe(input *schema) protocol.Tool {
	raw, _ := json.Marshal(input) // A schema holds only plain values.
	tool := protocol.NewToolWithRawSchema(t.Spec.ToolName(), t.Summary(), raw)
	tool.Annotations = protocol.ToolAnnotation{ReadOnlyHint: new(!t.Spec.Write), OpenWorldHint: new(false)}
	if effect := effects[t.Spec]; t.Spec.Write {
		tool.Annotations.DestructiveHint, tool.Annotations.IdempotentHint = &effect.destructive, &effect.idempotent
	}
	return tool
}

// input is what an agent may send to the operation over HTTP.
func (t Tool) input() *schema {
	declared := *t.Spec.InputSchema()
	declared.Properties = maps.Clone(declared.Properties)
	if declared.Properties == nil {
		declared.Properties = map[string]*huma.Schema{}
	}
	maps.Copy(declared.Properties, t.Extra)
	maps.DeleteFunc(declared.Properties, func(name string, _ *huma.Schema) bool { return slices.Contains(t.Hide, name) })
	input := compact(&declared)
	input.Required = slices.DeleteFunc(input.Required, func(name string) bool { return slices.Contains(t.Optional, name) })
	if status := input.Properties["status"]; status != nil && t.Spec == api.TaskMove.Spec {
		// A task reaches the other statuses by being taken, submitted and reviewed.
		status.Enum = []any{api.StatusBacklog, api.StatusTodo, api.StatusCancelled}
	}
	return input
}

func compact(full *huma.Schema) *schema {
	s := &schema{Description: full.Description, nullable: full.Nullable, positive: full.Minimum != nil && *full.Minimum > 0}
	if full.Ref != "" {
		full = api.Schemas().SchemaFromRef(full.Ref)
	}
	s.Type, s.Enum, s.Maximum, s.isTime = full.Type, full.Enum, full.Maximum, full.Format == "date-time"
	if full.Items != nil {
		s.Items = compact(full.Items)
	}
	if _, s.isMap = full.AdditionalProperties.(*huma.Schema); !s.isMap && full.Type == huma.TypeObject {
		// Some validators of OpenAI's form refuse an object that has no list of required fields.
		s.Properties, s.Required = map[string]*schema{}, []string{}
	}
	for name, field := range full.Properties {
		if !slices.Contains(unlisted, name) {
			s.Properties[name] = compact(field)
		}
	}
	for _, name := range full.Required {
		if s.Properties[name] != nil {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
