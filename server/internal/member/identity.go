package member

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

func link(ctx context.Context, tx *call.Tx, in api.MemberLinkInput) (api.Member, error) {
	return Link(ctx, tx, in.Member, in.Identity)
}

// Link gives a member an identity, such as telegram:123, which no other member may have.
func Link(ctx context.Context, tx *call.Tx, name, identity string) (api.Member, error) {
	m, err := find(ctx, tx, name)
	if err != nil || slices.ContainsFunc(m.Identities, sameIdentity(identity)) {
		return m, err
	}
	for _, other := range tx.Roster.Members {
		if slices.ContainsFunc(other.Identities, sameIdentity(identity)) {
			return m, words.Refuse(api.CodeConflict, "member.identity_taken", "identity", identity, "member", other.Name)
		}
	}
	service, account, _ := strings.Cut(identity, ":")
	return setIdentities(ctx, tx, m, append(slices.Clone(m.Identities), strings.ToLower(service)+":"+account))
}

func unlink(ctx context.Context, tx *call.Tx, in api.MemberLinkInput) (api.Member, error) {
	m, err := find(ctx, tx, in.Member)
	if err != nil {
		return m, err
	}
	kept := slices.DeleteFunc(slices.Clone(m.Identities), sameIdentity(in.Identity))
	if len(kept) == len(m.Identities) {
		return m, words.Refuse(api.CodeNotFound, "member.identity_absent", "identity", in.Identity, "member", m.Name)
	}
	return setIdentities(ctx, tx, m, kept)
}

func setIdentities(ctx context.Context, tx *call.Tx, m api.Member, identities []string) (api.Member, error) {
	m.Identities = identities
	roster.PutMember(tx.Tx, m, tx.Roster.Members[m.Name].PausedBy)
	return Announce(ctx, tx, m.Name)
}

func sameIdentity(identity string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(identity, other) }
}
