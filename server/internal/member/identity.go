package member

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

func link(ctx context.Context, tx *call.Tx, in api.MemberLinkInput) (api.Member, error) {
	identity, err := asReported(in.Identity)
	if err != nil {
		return api.Member{}, err
	}
	return Link(ctx, tx, in.Member, identity)
}

var (
	// The login of a GitHub app ends in [bot].
	forgeLogin = regexp.MustCompile(`^[\pL\pN_.-]+(\[bot\])?$`)
	chatIDs    = map[string]*regexp.Regexp{"telegram": regexp.MustCompile(`^-?[1-9][0-9]*$`), "mattermost": regexp.MustCompile(`^(?i)[a-z0-9]{26}$`)}
)

// asReported spells a typed identity as its service reports it, and refuses one that would never match anybody.
// Another bridge's accounts may look like anything.
func asReported(identity string) (string, error) {
	service, account, _ := strings.Cut(identity, ":")
	switch service = strings.ToLower(service); {
	case service == api.ForgeGitea || service == api.ForgeGitHub:
		if account = strings.TrimPrefix(account, "@"); !forgeLogin.MatchString(account) {
			return identity, words.Invalid("identity", "member.identity_login", "service", service)
		}
	case chatIDs[service] != nil && !chatIDs[service].MatchString(account):
		return identity, words.Invalid("identity", "member.identity_id", "service", service)
	}
	return service + ":" + account, nil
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
	identity := in.Identity
	if !slices.ContainsFunc(m.Identities, sameIdentity(identity)) { // an earlier release stored it as it was typed
		identity, _ = asReported(identity)
	}
	kept := slices.DeleteFunc(slices.Clone(m.Identities), sameIdentity(identity))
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
