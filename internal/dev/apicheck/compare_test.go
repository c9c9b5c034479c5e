package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each case changes the real document.
func TestCompare(t *testing.T) {
	type schemas = map[string]*schema
	const create = "TaskCreateInput"
	for want, change := range map[string]func(*document, schemas){
		"post /api/v1/task.take is gone":     func(d *document, _ schemas) { delete(d.Paths, "/api/v1/task.take") },
		"get /api/v1/task.list is gone":      func(d *document, _ schemas) { delete(d.Paths["/api/v1/task.list"], "get") },
		"input.labels is gone":               func(_ *document, s schemas) { delete(s[create].Properties, "labels") },
		"input.labels is now required":       func(_ *document, s schemas) { s[create].Required = append(s[create].Required, "labels") },
		"title has a tighter maxLength, 99":  func(_ *document, s schemas) { s[create].Properties["title"].MaxLength = new(99.0) },
		"priority has a tighter minimum, 1":  func(_ *document, s schemas) { s[create].Properties["priority"].Minimum = new(1.0) },
		"title has another pattern, ^a":      func(_ *document, s schemas) { s[create].Properties["title"].Pattern = "^a" },
		"and has [todo]":                     func(_ *document, s schemas) { s[create].Properties["status"].Enum = []any{"todo"} },
		"parent was [string null], and is":   func(_ *document, s schemas) { s[create].Properties["parent"].Type = types{"string"} },
		"items[].waiting_for[].text is gone": func(_ *document, s schemas) { delete(s["Wait"].Properties, "text") },
		"200.title may now be absent":        func(_ *document, s schemas) { s["Task"].Required = nil },
		"title was [string], and is [string null]": func(_ *document, s schemas) {
			s["Task"].Properties["title"].Type = types{"string", "null"}
		},
		"parameters.query.task is gone": func(d *document, _ schemas) {
			get := d.Paths["/api/v1/task.get"]["get"]
			get.Parameters = nil
			d.Paths["/api/v1/task.get"]["get"] = get
		},
		"": func(d *document, s schemas) {
			d.Paths["/api/v1/task.new"] = d.Paths["/api/v1/task.create"]
			s[create].Properties["colour"] = &schema{Type: types{"string"}}
			s[create].Properties["title"].MaxLength = nil
			s[create].Properties["status"].Enum = []any{"backlog", "todo", "done"}
			s[create].Required = nil
			s["Task"].Properties["colour"] = &schema{Type: types{"string"}}
			s["Task"].Required = append(s["Task"].Required, "colour")
		},
	} {
		old, err := load("../../../api/openapi.json")
		require.NoError(t, err)
		now, err := load("../../../api/openapi.json")
		require.NoError(t, err)
		change(now, now.Components.Schemas)

		if breaks := compare(old, now); want == "" {
			require.Empty(t, breaks, "additions break nobody")
		} else {
			require.Contains(t, strings.Join(breaks, "\n"), want)
		}
	}
}
