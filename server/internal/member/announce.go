package member

import (
	"context"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/roster"
)

// Announce follows a change to a member or its credentials, which tx.Roster must not show yet.
// Its event says what changed, and makes every server check that member's sockets again.
func Announce(ctx context.Context, tx *call.Tx, name string) (api.Member, error) {
	before := tx.Roster.Members[name]
	if err := tx.ReloadRoster(ctx); err != nil {
		return api.Member{}, err
	}
	member, err := find(ctx, tx, name)
	if err != nil {
		return member, err
	}
	data := api.EventData{Member: &member, Created: before == nil}
	if before != nil {
		was := before.Member
		was.Online = member.Online
		data.Changed = feed.Changed(was, member)
		for _, key := range slices.Sorted(maps.Keys(tx.Roster.Projects)) {
			if roster.Sees(was, key) && !roster.Sees(member, key) {
				data.Left = append(data.Left, key)
			}
		}
	}
	tx.Emit(api.Event{Type: api.EventMemberUpdated, Data: data})
	return roster.Shown(tx.Actor.Member, member), nil
}
