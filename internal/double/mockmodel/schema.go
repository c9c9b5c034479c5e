package mockmodel

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// refusedSchema says why the provider would refuse a request's tools, by the rules that a plain MCP schema could break.
// An agent program rewrites a schema on its way, so only what arrives here can be judged.
func refusedSchema(tools gjson.Result) (why string) {
	for _, tool := range tools.Array() {
		rule := func(gjson.Result) string { return "" }
		if tool.Get("function").Exists() {
			tool = tool.Get("function")
		}
		if tool.Get("strict").Bool() {
			rule = strictRule
		}
		why = cmp.Or(why, broken(rule, tool.Get("name").String(), tool.Get("parameters")), refusedSchema(tool.Get("tools")))
		// Gemini takes any JSON Schema in parametersJsonSchema, and only its own form in parameters.
		for _, declared := range tool.Get("functionDeclarations").Array() {
			why = cmp.Or(why, broken(geminiRule, declared.Get("name").String(), declared.Get("parameters")))
		}
	}
	return why
}

// broken applies a rule to a schema and to all that lie inside it.
func broken(rule func(gjson.Result) string, at string, schema gjson.Result) (why string) {
	if !schema.IsObject() {
		return ""
	}
	if why = rule(schema); why != "" {
		return "Invalid schema at " + at + ": " + why
	}
	for name, field := range schema.Get("properties").Map() {
		why = cmp.Or(why, broken(rule, at+"."+name, field))
	}
	for _, inner := range append(schema.Get("anyOf").Array(), schema.Get("items")) {
		why = cmp.Or(why, broken(rule, at, inner))
	}
	return why
}

func strictRule(schema gjson.Result) string {
	if schema.Get("properties").Exists() && schema.Get("additionalProperties").Raw != "false" {
		return "strict mode needs additionalProperties to be false"
	}
	for name := range schema.Get("properties").Map() {
		if !slices.Contains(texts(schema.Get("required")), name) {
			return "strict mode needs every field to be required"
		}
	}
	return ""
}

func geminiRule(schema gjson.Result) string {
	if schema.Get("additionalProperties").Exists() || schema.Get("type").IsArray() {
		return "Gemini knows neither additionalProperties nor a list of types"
	}
	return ""
}
