package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"uix.su/teamboard/api"
)

// unlisted fields are accepted but not shown, at any depth: they are for
// bridges, programs or people, and a model pays for the list on every turn.
var unlisted = []string{"idempotency_key", "on_behalf_of", "guest", "command", "policy"}

// schema is the part of JSON Schema that helps a model. It has no references,
// which many clients do not follow, and leaves lengths to the tracker's refusals.
type schema struct {
	Type                 any                `json:"type,omitempty"`
	Description          string             `json:"description,omitempty"`
	Format               string             `json:"format,omitempty"`
	Enum                 []any              `json:"enum,omitempty"`
	Maximum              *float64           `json:"maximum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitzero"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
}

func (t Tool) describe() protocol.Tool {
	raw, _ := json.Marshal(t.input()) // A schema holds only plain values.
	tool := protocol.NewToolWithRawSchema(t.Spec.ToolName(), cmp.Or(t.Description, t.Spec.Summary), raw)
	if !t.Spec.Write {
		tool.Annotations.ReadOnlyHint = new(true)
	}
	return tool
}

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

	// Null means something only where there is a value to clear.
	for name, field := range input.Properties {
		if declared.Properties[name].Nullable && (strings.HasSuffix(t.Spec.Name, ".update") || slices.Contains(declared.Required, name)) {
			field.Type = []any{field.Type, "null"}
		}
	}
	return input
}

func compact(full *huma.Schema) *schema {
	description := full.Description
	if full.Ref != "" {
		full = api.Schemas().SchemaFromRef(full.Ref)
	}
	s := &schema{Description: description, Enum: full.Enum, Maximum: full.Maximum}
	if full.Type != "" {
		s.Type = full.Type
	}
	if full.Format == "date-time" {
		s.Format = full.Format
	}
	if full.Items != nil {
		s.Items = compact(full.Items)
	}
	if values, ok := full.AdditionalProperties.(*huma.Schema); ok {
		s.AdditionalProperties = compact(values)
	} else if full.Type == huma.TypeObject {
		s.Properties = map[string]*schema{}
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
