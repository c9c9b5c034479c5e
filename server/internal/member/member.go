// Package member keeps the team: members, their tokens and linked accounts,
// people's sign-in, and who is present.
package member

import (
	"context"
	"errors"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/roster"
)

// Register adds the operations on members and tokens.
func Register(p *call.Pipeline) {
	call.Handle(p, api.MemberCreate, create)
	call.Handle(p, api.MemberMe, me)
	call.Handle(p, api.MemberGet, get)
	call.Handle(p, api.MemberList, list)
	call.Handle(p, api.MemberUpdate, update)
	call.Handle(p, api.MemberLink, link)
	call.Handle(p, api.MemberUnlink, unlink)
	call.Handle(p, api.MemberLoginLink, loginLink)
	call.Handle(p, api.TokenCreate, createToken)
	call.Handle(p, api.TokenList, listTokens)
	call.Handle(p, api.TokenRevoke, revokeToken)
	call.Handle(p, api.SignInGet, getSignIn)
	call.Handle(p, api.SignInUpdate, updateSignIn)
	call.Handle(p, api.SignInUnlink, unlinkAccount)
	p.Go(func(ctx context.Context) { warnOfTrouble(ctx, p) })
	p.Daily("sign_in", func(ctx context.Context) error {
		db := memberdb.New(p.DB)
		return errors.Join(db.LinksDeleteExpired(ctx, p.Now()), db.SessionsDeleteExpired(ctx, p.Now()), db.AttemptsDeleteExpired(ctx, p.Now()))
	})
}

// me shows the rights that the caller's token has, which a delegate's lowers.
func me(_ context.Context, tx *call.Tx, _ api.Empty) (api.Member, error) {
	caller := tx.Actor.Member
	caller.Online = true
	return caller, nil
}

func get(ctx context.Context, tx *call.Tx, in api.MemberInput) (api.Member, error) {
	member, err := find(ctx, tx, in.Member)
	if err != nil {
		return member, err
	}
	spent, err := budget.SpentToday(ctx, tx)
	member.SpentToday = spent[member.Name]
	return roster.Shown(tx.Actor.Member, member), err
}

func list(ctx context.Context, tx *call.Tx, in api.MemberListInput) (none api.List[api.Member], err error) {
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return none, err
	}
	members, err := List(ctx, tx)
	if err != nil {
		return none, err
	}
	if after != nil {
		members = slices.DeleteFunc(members, func(m api.Member) bool { return m.Name <= *after })
	}
	spent, err := budget.SpentToday(ctx, tx)
	if err != nil {
		return none, err
	}
	for i := range members {
		members[i].SpentToday = spent[members[i].Name]
	}
	return call.List(tx, in.Page, members, func(i int) string { return members[i].Name })
}

// List returns the team as the actor is shown it, by name, with its presence, which the roster lacks.
func List(ctx context.Context, tx *call.Tx) ([]api.Member, error) {
	online, err := memberdb.New(tx).MembersOnline(ctx)
	if err != nil {
		return nil, err
	}
	slices.Sort(online)
	members := make([]api.Member, 0, len(tx.Roster.Members))
	for _, name := range slices.Sorted(maps.Keys(tx.Roster.Members)) {
		member := tx.Roster.Members[name].Member
		_, member.Online = slices.BinarySearch(online, name)
		if roster.Knows(tx.Actor.Member, member) {
			members = append(members, roster.Shown(tx.Actor.Member, member))
		}
	}
	return members, nil
}

func find(ctx context.Context, tx *call.Tx, name string) (api.Member, error) {
	found, err := tx.Member(name)
	if err != nil {
		return api.Member{}, err
	}
	member := found.Member
	member.Online, err = memberdb.New(tx).MemberOnline(ctx, member.Name)
	return member, err
}
