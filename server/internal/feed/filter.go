package feed

import (
	"encoding/json"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Filter selects events. Its zero value selects all.
type Filter struct {
	// Visible is the reader's projects; nil is all. Events of no project are visible to everyone.
	Visible []string
	// Ordinary leaves out the types that only owners see.
	Ordinary bool
	Project  string
	Task     string
	Types    []api.EventType

	// limited is the reader, if that is shown only a part of the team.
	limited *api.Member
}

// ownersOnly tell of what only owners may list.
var ownersOnly = []api.EventType{
	api.EventCallbackCreated, api.EventCallbackUpdated, api.EventCallbackResumed, api.EventCallbackDeleted, api.EventCredentialIssued,
	api.EventIntakeCreated, api.EventIntakeDeleted,
}

// For narrows the filter to what a member sees, in place of any other reader's rights.
func (f Filter) For(reader api.Member) Filter {
	f.Visible, f.Ordinary, f.limited = reader.Projects, reader.Level != api.LevelOwner, nil
	if roster.Limited(reader) {
		f.limited = &reader
	}
	return f
}

// Match is the filter as Read applies it.
func (f Filter) Match(e *api.Event) bool {
	return (f.Visible == nil || e.Project == "" || slices.Contains(f.Visible, e.Project)) &&
		(!f.Ordinary || !slices.Contains(ownersOnly, e.Type)) &&
		(f.Project == "" || f.Project == e.Project) &&
		(f.Task == "" || f.Task == e.Task) &&
		(len(f.Types) == 0 || slices.Contains(f.Types, e.Type)) &&
		f.knows(e)
}

// knows goes by the member as the event shows it. Those whose project a member leaves hear of that, and of nothing after it.
func (f Filter) knows(e *api.Event) bool {
	return f.limited == nil || e.Data.Member == nil ||
		roster.Meets(*f.limited, *e.Data.Member) || len(roster.Shared(*f.limited, e.Data.Left)) > 0
}

// narrow is Match in SQL, but for the types.
func (f Filter) narrow(where *store.Where) {
	where.Within(f.Visible)
	if f.Ordinary {
		where.And("type <> all(?::text[])", ownersOnly)
	}
	where.Equal("project", f.Project)
	where.Equal("task", f.Task)
	if f.limited != nil {
		where.And(`(project <> '' or data #> '{member,projects}' is null or data #>> '{member,name}' = ?
			or jsonb_exists_any((data #> '{member,projects}') || coalesce(data -> 'left', '[]'), ?::text[]))`, f.limited.Name, f.Visible)
	}
}

// JSON encodes an entry that matches, as the reader is shown it.
func (f Filter) JSON(e *Entry) []byte {
	if f.limited == nil || e.Data.Member == nil {
		return e.JSON()
	}
	encoded, _ := json.Marshal(f.show(e.Event)) // it was decoded from JSON
	return encoded
}

func (f Filter) show(e api.Event) api.Event {
	if f.limited != nil && e.Data.Member != nil && e.Data.Member.Name != f.limited.Name {
		e.Data.Member, e.Data.Left = new(roster.Shown(*f.limited, *e.Data.Member)), roster.Shared(*f.limited, e.Data.Left)
	}
	return e
}
