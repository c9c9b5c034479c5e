// Package tooltest holds MCP tools, and the words that tell a model how to use them, against their schemas.
package tooltest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

type object = map[string]any

// Tools are those that one session is offered, by name.
type Tools map[string]protocol.Tool

// List asks an endpoint for its tools.
func List(t *testing.T, url, token string) Tools {
	t.Helper()
	c, err := client.NewStreamableHttpClient(url, transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.Start(t.Context()))
	_, err = c.Initialize(t.Context(), protocol.InitializeRequest{})
	require.NoError(t, err)
	list, err := c.ListTools(t.Context(), protocol.ListToolsRequest{})
	require.NoError(t, err)
	tools := Tools{}
	for _, tool := range list.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

// RequirePlain fails on a schema that Gemini or OpenAI's strict mode would refuse, on a description
// that asks for what the schema forbids, and on a tool that does not say what it may change.
func (tools Tools) RequirePlain(t *testing.T) {
	t.Helper()
	for name, tool := range tools {
		var schema object
		raw, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(raw, &schema))
		tools.checkPlain(t, name, schema)
		assert.Empty(t, tools.Faults(tool.Description), name)
		hints := tool.Annotations
		require.NotNil(t, hints.ReadOnlyHint, name)
		assert.Equal(t, new(false), hints.OpenWorldHint, name)
		assert.Equal(t, operation(name).Write, !*hints.ReadOnlyHint, name)
		assert.True(t, *hints.ReadOnlyHint || hints.DestructiveHint != nil && hints.IdempotentHint != nil, name)
	}
}

func (tools Tools) checkPlain(t *testing.T, at string, schema object) {
	t.Helper()
	for keyword := range schema {
		assert.Contains(t, []string{"type", "description", "enum", "maximum", "items", "properties", "required"}, keyword, at)
	}
	description, _ := schema["description"].(string)
	assert.Empty(t, tools.Faults(description), at)
	assert.Contains(t, []any{"object", "array", "string", "integer", "boolean"}, schema["type"], at)
	assert.True(t, schema["enum"] == nil || schema["type"] == "string", "%s: only strings may be enumerated", at)
	switch schema["type"] {
	case "array":
		require.IsType(t, object{}, schema["items"], at)
		tools.checkPlain(t, at+"[]", schema["items"].(object))
	case "object":
		require.NotEmpty(t, schema["properties"], at)
		assert.NotNil(t, schema["required"], at)
		for name, field := range schema["properties"].(object) {
			tools.checkPlain(t, at+"."+name, field.(object))
		}
	}
}

var (
	mention = regexp.MustCompile("`[^`]+`|\\b[a-z]+_[a-z_]+\\b|/?\\bnull\\b")
	// setting is a word in backticks, with or without a value. Commands, paths and variables are none.
	setting = regexp.MustCompile("^`([a-z_]+)(?:: (.+))?`$")
	// passage is a paragraph or an item of a list.
	passage = regexp.MustCompile(`\n\s*\n|\n\s*(?:-|\d+\.) `)
)

// Faults lists what a text asks for that the tools do not take. A word in backticks must be a field, a field with its
// JSON value, or an enumerated value of a tool that its passage names, or of any tool if that names none.
func (tools Tools) Faults(text string) (faults []string) {
	for _, part := range passage.Split(text, -1) {
		words := mention.FindAllString(part, -1)
		named := Tools{}
		for _, word := range words {
			if tool, ok := tools[strings.Trim(word, "`")]; ok {
				named[tool.Name] = tool
			}
		}
		if len(named) == 0 {
			named = tools
		}
		for _, word := range words {
			name, match := strings.Trim(word, "`"), setting.FindStringSubmatch(word)
			switch _, offered := tools[name]; {
			case offered:
			case operation(name) != nil:
				faults = append(faults, name+" is not offered")
			case name == "null":
				faults = append(faults, "no field takes null")
			case match != nil && !named.take(match[1], match[2]):
				faults = append(faults, fmt.Sprintf("%s is not valid in %q", word, part))
			}
		}
	}
	return faults
}

func (tools Tools) take(name, value string) bool {
	for _, tool := range tools {
		if takes(object{"properties": tool.InputSchema.Properties}, name, value) {
			return true
		}
	}
	return false
}

func takes(schema object, name, value string) bool {
	if items, ok := schema["items"].(object); ok {
		return takes(items, name, value)
	}
	if values, _ := schema["enum"].([]any); value == "" && slices.Contains(values, any(name)) {
		return true
	}
	fields, _ := schema["properties"].(object)
	for fieldName, field := range fields {
		if fieldName == name && (value == "" || fits(field.(object), value)) || takes(field.(object), name, value) {
			return true
		}
	}
	return false
}

func fits(schema object, text string) bool {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	if values, ok := schema["enum"].([]any); ok {
		return slices.Contains(values, value)
	}
	kinds := map[any]string{"string": "string", "boolean": "bool", "integer": "float64", "array": "[]interface {}"}
	return kinds[schema["type"]] == fmt.Sprintf("%T", value)
}

func operation(tool string) *api.Spec { return api.Lookup(strings.Replace(tool, "_", ".", 1)) }
