package main

import (
	"encoding/json"
	"path"
)

// document is the part of OpenAPI 3.1 that promises something to a client.
type document struct {
	Paths      map[string]pathItem
	Components struct{ Schemas map[string]*schema }
}

// pathItem holds a path's operations by method, each with the parameters that they share.
type pathItem map[string]operation

func (p *pathItem) UnmarshalJSON(text []byte) error {
	var item struct {
		Parameters                    []parameter
		Get, Post, Put, Patch, Delete *operation
	}
	err := json.Unmarshal(text, &item)
	*p = pathItem{}
	for method, op := range map[string]*operation{"get": item.Get, "post": item.Post, "put": item.Put, "patch": item.Patch, "delete": item.Delete} {
		if op != nil {
			op.Parameters = append(op.Parameters, item.Parameters...)
			(*p)[method] = *op
		}
	}
	return err
}

type operation struct {
	Parameters  []parameter
	RequestBody body
	Responses   map[string]body
}

type parameter struct {
	Name, In string
	Required bool
	Schema   *schema
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 types
	Format, Pattern      string
	Enum                 []any
	Minimum, Maximum     *float64
	MinLength, MaxLength *float64
	MinItems, MaxItems   *float64
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties *schema
	Required             []string
}

// UnmarshalJSON reads the schemas true and false as empty ones.
func (s *schema) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return nil
	}
	type plain schema
	return json.Unmarshal(text, (*plain)(s))
}

// types is one type's name, or several.
type types []string

func (t *types) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]string)(t))
	}
	*t = types{""}
	return json.Unmarshal(text, &(*t)[0])
}

func (d *document) resolve(s *schema) *schema {
	if s != nil && s.Ref != "" {
		return d.Components.Schemas[path.Base(s.Ref)]
	}
	return s
}
