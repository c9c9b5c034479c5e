package erase

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// memberRows are the tables that hold what a member has, as against what it wrote. One that refers to another comes first.
var memberRows = []string{
	"tokens", "passwords", "oidc_accounts", "login_links", "link_codes", "presence", "read_marks", "idempotency",
	"callbacks", "bridge_messages", "bridges", "deliveries", "budget_hits",
}

func deleteMember(ctx context.Context, tx *call.Tx, in api.MemberDeleteInput) (none api.Member, err error) {
	found, err := tx.Member(in.Member)
	if err != nil {
		return none, err
	}
	if err := authority.MayDeleteMember(found.Member); err != nil {
		return none, err
	}
	set := task.Open(tx)
	if err := tx.As(call.Tracker, func() error { return set.Unassign(ctx, found.Name) }); err != nil {
		return none, err
	}
	if err := review.Save(ctx, set); err != nil {
		return none, err
	}
	for _, table := range memberRows {
		tx.Queue("delete from "+table+" where member = $1", found.Name)
	}
	// Linked accounts say who the person is elsewhere.
	tx.Queue("update events set data = jsonb_set(data, '{member,identities}', '[]') where type = 'member_updated' and data #>> '{member,name}' = $1", found.Name)
	forgetResults(tx, "position(convert_to($1, 'UTF8') in result) > 0", `"name":"`+found.Name+`","kind"`)

	// The event keeps its projects, which say who is told.
	gone := api.Member{
		Name: found.Name, Kind: found.Kind, Level: api.LevelViewer, Projects: found.Projects, Disabled: true, Deleted: true,
		Capabilities: []string{}, Commands: []string{}, Takes: []api.RunKind{}, Identities: []string{},
	}
	roster.DeleteMember(tx.Tx, gone)
	tx.Emit(api.Event{Type: api.EventMemberUpdated, Data: api.EventData{Member: &gone, Deleted: true, Changed: []string{"deleted"}}})
	return gone, dispatch.Reconcile(ctx, tx)
}
