package main

import (
	"fmt"
	"slices"
)

// An input breaks clients when it accepts less; a result, when it promises less.
type direction int

const (
	input direction = iota
	result
)

type comparison struct {
	old, now *document
	// open holds the schemas being compared, which ends the walk of one that contains itself.
	open   map[*schema]bool
	breaks []string
}

// compare lists what a client of old would miss in now.
func compare(old, now *document) []string {
	c := &comparison{old: old, now: now, open: map[*schema]bool{}}
	for path, methods := range old.Paths {
		for method, was := range methods {
			at := method + " " + path
			if is, kept := now.Paths[path][method]; kept {
				c.operation(at, was, is)
			} else {
				c.report(at, "is gone")
			}
		}
	}
	slices.Sort(c.breaks)
	return c.breaks
}

func (c *comparison) report(at, format string, args ...any) {
	c.breaks = append(c.breaks, at+" "+fmt.Sprintf(format, args...))
}

func (c *comparison) operation(at string, was, is operation) {
	c.schema(at+" parameters", input, asObject(was.Parameters), asObject(is.Parameters))
	c.body(at+" input", input, was.RequestBody, is.RequestBody)
	for status, response := range was.Responses {
		if kept, ok := is.Responses[status]; ok {
			c.body(at+" "+status, result, response, kept)
		} else {
			c.report(at+" "+status, "is gone")
		}
	}
}

func asObject(parameters []parameter) *schema {
	object := &schema{Properties: map[string]*schema{}}
	for _, p := range parameters {
		name := p.In + "." + p.Name
		object.Properties[name] = p.Schema
		if p.Required {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

func (c *comparison) body(at string, dir direction, was, is body) {
	for mediaType, content := range was.Content {
		if kept, ok := is.Content[mediaType]; ok {
			c.schema(at, dir, content.Schema, kept.Schema)
		} else {
			c.report(at, "is no longer %s", mediaType)
		}
	}
}

func (c *comparison) schema(at string, dir direction, was, is *schema) {
	was, is = c.old.resolve(was), c.now.resolve(is)
	if was == nil || c.open[was] {
		return
	}
	if is == nil {
		c.report(at, "is gone")
		return
	}
	c.open[was] = true
	defer delete(c.open, was)

	if !covers(is.Enum, was.Enum) {
		c.report(at, "had the values %v, and has %v", was.Enum, is.Enum)
	}
	if dir == input && !covers(is.Type, was.Type) || dir == result && !covers(was.Type, is.Type) {
		c.report(at, "was %v, and is %v", was.Type, is.Type)
	}
	if dir == input {
		c.limits(at, was, is)
	}
	for name, field := range was.Properties {
		c.schema(at+"."+name, dir, field, is.Properties[name])
	}
	for _, name := range slices.Concat(was.Required, is.Required) {
		switch {
		case dir == input && !slices.Contains(was.Required, name):
			c.report(at+"."+name, "is now required")
		case dir == result && !slices.Contains(is.Required, name) && is.Properties[name] != nil:
			c.report(at+"."+name, "may now be absent")
		}
	}
	c.schema(at+"[]", dir, was.Items, is.Items)
	if is.AdditionalProperties != nil {
		c.schema(at+".*", dir, was.AdditionalProperties, is.AdditionalProperties)
	}
}

func (c *comparison) limits(at string, was, is *schema) {
	for _, limit := range []struct {
		name    string
		was, is *float64
		sign    float64
	}{
		{"minimum", was.Minimum, is.Minimum, 1}, {"maximum", was.Maximum, is.Maximum, -1},
		{"minLength", was.MinLength, is.MinLength, 1}, {"maxLength", was.MaxLength, is.MaxLength, -1},
		{"minItems", was.MinItems, is.MinItems, 1}, {"maxItems", was.MaxItems, is.MaxItems, -1},
	} {
		if limit.is != nil && (limit.was == nil || limit.sign**limit.is > limit.sign**limit.was) {
			c.report(at, "has a tighter %s, %v", limit.name, *limit.is)
		}
	}
	if is.Pattern != "" && is.Pattern != was.Pattern {
		c.report(at, "has another pattern, %s", is.Pattern)
	}
	if is.Format != "" && is.Format != was.Format {
		c.report(at, "has another format, %s", is.Format)
	}
}

// covers reports whether wide allows all that narrow does. An empty list allows anything.
func covers[T comparable](wide, narrow []T) bool {
	return len(wide) == 0 || len(narrow) > 0 && !slices.ContainsFunc(narrow, func(v T) bool { return !slices.Contains(wide, v) })
}
