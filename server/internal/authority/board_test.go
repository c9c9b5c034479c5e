package authority_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// in is an operation's input, as an outside program writes it.
type in = map[string]any

// board has the project WEB, which needs no approvals, and one caller of each kind.
type board struct {
	*st.Server
	t                    *testing.T
	architect, coder, ci st.Member
	// voice is the owner's delegate token.
	voice api.Caller
}

func newBoard(t *testing.T) *board {
	t.Helper()
	s := tb.New(t)
	return &board{Server: s, t: t, architect: tb.Manager(s), coder: s.Agent("coder"), ci: tb.Runner(s, "ci", "deploy", "test"), voice: delegate(t, s)}
}

func delegate(t *testing.T, s *st.Server) api.Caller {
	t.Helper()
	return client.New(s.URL(), st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "owner", Label: "voice", Delegate: true}).Token)
}

// do makes a call that must succeed, and returns the key of the task that it answers with, if any.
func (b *board) do(caller api.Caller, operation string, input in) string {
	b.t.Helper()
	var out struct{ Key string }
	require.NoError(b.t, caller.Call(b.t.Context(), operation, input, &out), "%s %v", operation, input)
	return out.Key
}

// refused makes a call that must be left to a person.
func (b *board) refused(caller api.Caller, operation string, input in) {
	b.t.Helper()
	err := caller.Call(b.t.Context(), operation, input, new(json.RawMessage))
	require.Equal(b.t, api.CodeForbidden, api.CodeOf(err), "%s %v: %v", operation, input, err)
	require.ErrorContains(b.t, err, "ask a person")
}

// add creates a task, in todo unless the fields say otherwise.
func (b *board) add(caller api.Caller, fields in) string {
	b.t.Helper()
	return b.do(caller, "task.create", with(in{"project": "WEB", "title": "Work", "status": "todo"}, fields))
}

func (b *board) move(caller api.Caller, key, status string) {
	b.t.Helper()
	b.do(caller, "task.move", in{"task": key, "status": status})
}

// work has the coder do a task, and returns the status that it then has.
func (b *board) work(key string) api.Status {
	b.t.Helper()
	return b.Submit(b.coder, b.Take(b.coder, key)).Status
}

func (b *board) requireApprovals(humans int) {
	b.t.Helper()
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": approvals(humans)})
}

func (b *board) needs(key string) int { return b.Task(key).EffectivePolicy.HumanApprovals }

func approvals(humans int) in { return in{"human_approvals": humans} }

func with(base, more in) in {
	all := in{}
	for _, fields := range []in{base, more} {
		for name, value := range fields {
			all[name] = value
		}
	}
	return all
}

var deploy = in{"name": "deploy", "args": []string{"production"}}

const future = "2100-01-01T00:00:00Z"
