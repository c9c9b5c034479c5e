// Package api declares Team Board's things, events, errors and operations.
// HTTP, WebSocket, MCP, the command line, the OpenAPI document and the
// TypeScript types are all derived from these declarations.
package api

import (
	"context"
	"reflect"
	"slices"
	"strings"
)

// Caller performs operations: a client, or the server acting for one token.
// in is marshalled as JSON, and the result is unmarshalled into out unless out
// is nil. A refusal is an *Error.
type Caller interface {
	Call(ctx context.Context, operation string, in, out any) error
}

// Spec describes an operation to the pipeline and to every adapter.
type Spec struct {
	Name    string
	Summary string
	// Level is the lowest level that may call it. A handler may ask for more.
	Level Level
	// Args names the input fields that the command line takes by position.
	Args []string
	// Tool offers the operation over MCP to members of this level and above.
	Tool Level
	// HumanOnly refuses agents, and bridges that act for nobody.
	HumanOnly bool
	// Delegate lets a delegate token call this write. It may call any read below the owner's level.
	Delegate bool
	// Bridge lets a bridge call this write, for itself or for a linked account.
	Bridge bool
	// Secret marks a result that is shown once, so it is never stored for a repeat.
	Secret bool
	// Unfenced says that the input's run is the subject, and need not be live.
	Unfenced bool
	// SocketOnly marks an operation on the WebSocket connection itself.
	SocketOnly bool

	// Write, In and Out follow from the declaration's types.
	Write   bool
	In, Out reflect.Type
}

// Op is an operation with its input and result types.
type Op[In, Out any] struct{ *Spec }

// Call performs the operation through c.
func (o Op[In, Out]) Call(ctx context.Context, c Caller, in In) (Out, error) {
	var out Out
	err := c.Call(ctx, o.Name, in, &out)
	return out, err
}

var specs = map[string]*Spec{}

func declare[In, Out any](spec Spec) Op[In, Out] {
	var in In
	_, spec.Write = any(in).(Writer)
	spec.In, spec.Out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	if specs[spec.Name] != nil {
		panic("api: " + spec.Name + " is declared twice")
	}
	specs[spec.Name] = &spec
	return Op[In, Out]{&spec}
}

// Operations lists every operation, by name.
func Operations() []*Spec {
	all := make([]*Spec, 0, len(specs))
	for _, spec := range specs {
		all = append(all, spec)
	}
	slices.SortFunc(all, func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Lookup finds an operation, or returns nil.
func Lookup(name string) *Spec { return specs[name] }

// ToolName is the operation's name over MCP.
func (s *Spec) ToolName() string { return strings.ReplaceAll(s.Name, ".", "_") }

// Writer is the input of an operation that changes something.
type Writer interface{ Envelope() Write }

// Write holds the fields that every write accepts.
type Write struct {
	Run            string `json:"run,omitempty" maxLength:"64" doc:"Refuse unless this run is live and yours"`
	IdempotencyKey string `json:"idempotency_key,omitempty" maxLength:"200" doc:"A repeat with this key is answered, not done again"`
	OnBehalfOf     string `json:"on_behalf_of,omitempty" maxLength:"200" doc:"From a bridge: the identity that it acts for"`
}

// Envelope implements Writer.
func (w Write) Envelope() Write { return w }

// RunWrite is Write for the operations that must name a run.
type RunWrite struct {
	Run            string `json:"run" minLength:"1" maxLength:"64" doc:"The run's id"`
	IdempotencyKey string `json:"idempotency_key,omitempty" maxLength:"200" doc:"A repeat with this key is answered, not done again"`
	OnBehalfOf     string `json:"on_behalf_of,omitempty" maxLength:"200" doc:"From a bridge: the identity that it acts for"`
}

// Envelope implements Writer.
func (w RunWrite) Envelope() Write { return Write(w) }

// Empty is the input or result of an operation that needs none.
type Empty struct{}

// Limits on input.
const (
	MaxRequestBytes = 1 << 20
	MaxNesting      = 32
	MaxTextBytes    = 256 << 10
	MaxTaskDepth    = 8
	DefaultLimit    = 50
	MaxLimit        = 200
)

// Page selects one page of a list.
type Page struct {
	Limit  int    `json:"limit,omitempty" minimum:"1" maximum:"200"`
	Cursor string `json:"cursor,omitempty" maxLength:"2000" doc:"next_cursor of the previous page"`
}

// Size is the number of items to return.
func (p Page) Size() int {
	if p.Limit == 0 {
		return DefaultLimit
	}
	return p.Limit
}

// Position is a place in the event log.
type Position struct {
	Head  int64  `json:"head" doc:"The last seq that this answer includes"`
	Epoch string `json:"epoch" doc:"Names this history; a restore changes it"`
}

// List is one page of a consistent snapshot.
type List[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty"`
	Position
}

// Items is a whole result that is not paged.
type Items[T any] struct {
	Items []T `json:"items"`
}
