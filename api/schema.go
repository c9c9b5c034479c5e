package api

import (
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// SchemaPrefix starts every reference between schemas.
const SchemaPrefix = "#/components/schemas/"

// Schemas returns the JSON Schemas of every operation's input and result.
// Callers must not change them.
var Schemas = sync.OnceValue(func() huma.Registry {
	huma.DefaultArrayNullable = false
	huma.ValidateStrictCasing = true
	registry := huma.NewMapRegistry(SchemaPrefix, schemaName)
	registry.Schema(reflect.TypeFor[Error](), true, "")
	for _, t := range otherSchemas {
		registry.Schema(t, true, "")
	}
	for _, spec := range Operations() {
		registry.Schema(spec.In, true, "")
		registry.Schema(spec.Out, true, "")
	}
	return registry
})

// otherSchemas travel outside operations: in notifications and sign-in routes.
var otherSchemas = []reflect.Type{reflect.TypeFor[Activity]()}

// schemaName calls List[Task] "TaskList".
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	outer, inner, generic := strings.Cut(t.Name(), "[")
	if !generic {
		return huma.DefaultSchemaNamer(t, hint)
	}
	return strings.TrimSuffix(inner[strings.LastIndex(inner, ".")+1:], "]") + outer
}

// InputSchema returns the schema of the operation's input, from Schemas.
func (s *Spec) InputSchema() *huma.Schema { return Schemas().Map()[schemaName(s.In, "")] }

// OutputSchema returns the schema of the operation's result, from Schemas.
func (s *Spec) OutputSchema() *huma.Schema { return Schemas().Map()[schemaName(s.Out, "")] }
