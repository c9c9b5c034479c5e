package api

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// Patch is a field of an update: absent, null (clear it), or a value.
type Patch[T any] struct {
	Given bool
	Null  bool
	Value T
}

// Set returns a Patch that stores v.
func Set[T any](v T) Patch[T] { return Patch[T]{Given: true, Value: v} }

// Clear returns a Patch that clears the field.
func Clear[T any]() Patch[T] { return Patch[T]{Given: true, Null: true} }

// Has reports whether the patch carries a value.
func (p Patch[T]) Has() bool { return p.Given && !p.Null }

// Or returns the patch's value, or fallback when it carries none.
func (p Patch[T]) Or(fallback T) T {
	if p.Has() {
		return p.Value
	}
	return fallback
}

// Apply changes *field if the patch was given; null gives the zero value.
func (p Patch[T]) Apply(field *T) {
	if p.Given {
		*field = p.Value
	}
}

// IsZero makes `omitzero` leave out a patch that was not given.
func (p Patch[T]) IsZero() bool { return !p.Given }

// MarshalJSON implements json.Marshaler.
func (p Patch[T]) MarshalJSON() ([]byte, error) {
	if !p.Has() {
		return []byte("null"), nil
	}
	return json.Marshal(p.Value)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Patch[T]) UnmarshalJSON(data []byte) error {
	*p = Patch[T]{Given: true, Null: string(data) == "null"}
	if p.Null {
		return nil
	}
	return json.Unmarshal(data, &p.Value)
}

// Schema describes the patch as its value's type, made nullable. Objects are
// inlined, since a reference cannot be nullable.
func (p Patch[T]) Schema(r huma.Registry) *huma.Schema {
	s := *huma.SchemaFromType(r, reflect.TypeFor[T]())
	s.Nullable = true
	return &s
}
