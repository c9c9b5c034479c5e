package member

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/openid"
	"uix.su/teamboard/server/internal/store"
)

// An account at the provider is a way in, so it is kept apart from a member's identities, which an owner simply types.

const maxLabelLength = 200

// accountHolder finds the person whom an account signs in. What the provider calls the account plays no part.
func accountHolder(ctx context.Context, tx *call.Tx, account openid.Account) (string, error) {
	name, err := memberdb.New(tx).AccountHolder(ctx, account.Issuer, account.Subject)
	if store.Missing(err) {
		return "", words.Refuse(api.CodeForbidden, "signin.not_linked", "provider", tx.Pipeline.Settings.Provider.Host())
	} else if err != nil {
		return "", err
	}
	if m := tx.Roster.Members[name]; m.Disabled || m.Kind != api.KindHuman {
		return "", words.Refuse(api.CodeForbidden, "signin.disabled", "member", name)
	}
	return name, nil
}

// linkAccount gives a person an account in place of any other. Browsers that the other may have signed in are signed out.
func linkAccount(ctx context.Context, tx *call.Tx, name string, account openid.Account, keptSession string) error {
	db := memberdb.New(tx)
	switch holder, err := db.AccountHolder(ctx, account.Issuer, account.Subject); {
	case err == nil && holder == name:
		return nil
	case err == nil:
		return words.Refuse(api.CodeConflict, "signin.account_taken", "provider", tx.Pipeline.Settings.Provider.Host())
	case !store.Missing(err):
		return err
	}
	if err := dropAccount(ctx, db, name, keptSession); err != nil {
		return err
	}
	err := db.AccountInsert(ctx, memberdb.AccountInsertParams{
		Member: name, Issuer: account.Issuer, Subject: account.Subject, Label: call.Clip(account.Label, maxLabelLength), LinkedAt: tx.Now(),
	})
	if err != nil {
		return err
	}
	noteIssue(tx, "account", name)
	_, err = Announce(ctx, tx, name)
	return err
}

func unlinkAccount(ctx context.Context, tx *call.Tx, in api.SignInUnlinkInput) (none api.SignIn, err error) {
	m, err := signInSubject(tx, in.Member)
	if err != nil {
		return none, err
	}
	view, err := readSignIn(ctx, tx, m.Name)
	switch {
	case err != nil:
		return none, err
	case view.Account == nil:
		return none, words.Refuse(api.CodeNotFound, "signin.no_account", "member", m.Name)
	case m.Name != tx.Actor.Name || !view.Account.Usable:
	case !view.Passwords:
		return none, words.Refuse(api.CodeConflict, "signin.only_way_in")
	case !view.HasPassword:
		return none, words.Refuse(api.CodeConflict, "signin.set_password_first")
	}
	if err := keepAnOwnerIn(ctx, tx, m.Name); err != nil {
		return none, err
	}
	if err := dropAccount(ctx, memberdb.New(tx), m.Name, tx.Actor.TokenID); err != nil {
		return none, err
	}
	if _, err := Announce(ctx, tx, m.Name); err != nil {
		return none, err
	}
	return readSignIn(ctx, tx, m.Name)
}

// dropAccount also ends the sessions and links that whoever had the account could have made.
func dropAccount(ctx context.Context, db *memberdb.Queries, name, keptSession string) error {
	if dropped, err := db.AccountDelete(ctx, name); err != nil || dropped == 0 {
		return err
	}
	_, err := endSignIns(ctx, db, name, keptSession)
	return err
}
