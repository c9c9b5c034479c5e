package member

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/store"
)

var errPasswordsOff = words.Refuse(api.CodeForbidden, "signin.passwords_off")

// Methods returns the ways to sign in. Passwords stay off on a server that has lost its
// provider: a missing setting must not bring old passwords back to life.
func Methods(ctx context.Context, p *call.Pipeline) (api.SignInMethods, error) {
	return methods(ctx, p, p.DB)
}

func methods(ctx context.Context, p *call.Pipeline, db memberdb.DBTX) (api.SignInMethods, error) {
	off, err := memberdb.New(db).PasswordsOff(ctx)
	return api.SignInMethods{Passwords: !off, Provider: p.Settings.Provider.Host()}, err
}

func needPasswords(ctx context.Context, db memberdb.DBTX) error {
	off, err := memberdb.New(db).PasswordsOff(ctx)
	if err == nil && off {
		return errPasswordsOff
	}
	return err
}

// warnOfTrouble tells whoever starts a server what would keep people out. It holds nothing up.
func warnOfTrouble(ctx context.Context, p *call.Pipeline) {
	if provider := p.Settings.Provider; provider != nil {
		if err := provider.Check(ctx); err != nil && ctx.Err() == nil {
			p.Log.Warn("single sign-on will not work until the provider answers", "error", err)
		}
	} else if ways, err := Methods(ctx, p); err == nil && !ways.Passwords {
		p.Log.Warn("nobody can sign in: passwords are off and there is no --oidc-issuer; " +
			"give it again, or run `teamboard login-link` and turn passwords on in the settings")
	}
}

func getSignIn(ctx context.Context, tx *call.Tx, in api.SignInGetInput) (api.SignIn, error) {
	m, err := signInSubject(tx, cmp.Or(in.Member, tx.Actor.Name))
	if err != nil {
		return api.SignIn{}, err
	}
	return readSignIn(ctx, tx, m.Name)
}

func signInSubject(tx *call.Tx, name string) (api.Member, error) {
	if err := authority.MayManageSignIn(tx.Actor, name); err != nil {
		return api.Member{}, err
	}
	m, err := tx.Member(name)
	if err != nil {
		return api.Member{}, err
	}
	return m.Member, nil
}

func readSignIn(ctx context.Context, tx *call.Tx, name string) (view api.SignIn, err error) {
	db := memberdb.New(tx)
	view.Member = name
	if view.SignInMethods, err = methods(ctx, tx.Pipeline, tx); err != nil {
		return view, err
	}
	hash, err := db.PasswordGet(ctx, name)
	if err != nil && !store.Missing(err) {
		return view, err
	}
	view.HasPassword = hash != ""
	issuer := tx.Pipeline.Settings.Provider.Issuer()
	if row, err := db.AccountGet(ctx, name); err == nil {
		view.Account = &api.SignInAccount{Issuer: row.Issuer, Subject: row.Subject, Label: row.Label, LinkedAt: row.LinkedAt, Usable: row.Issuer == issuer}
	} else if !store.Missing(err) {
		return view, err
	}
	if issuer == "" || tx.Actor.Level != api.LevelOwner {
		return view, nil
	}
	linked, err := db.AccountHolders(ctx, issuer)
	for _, m := range tx.Roster.Members {
		if m.Kind == api.KindHuman && !m.Disabled && !slices.Contains(linked, m.Name) {
			view.Unlinked = append(view.Unlinked, m.Name)
		}
	}
	slices.Sort(view.Unlinked)
	return view, err
}

func updateSignIn(ctx context.Context, tx *call.Tx, in api.SignInUpdateInput) (api.SignIn, error) {
	view, err := readSignIn(ctx, tx, tx.Actor.Name)
	if err != nil || !in.Passwords.Has() || in.Passwords.Value == view.Passwords {
		return view, err
	}
	db := memberdb.New(tx)
	switch view.Passwords = in.Passwords.Value; {
	case view.Passwords:
		tx.Notice("", "", words.New("notice.passwords_on", "member", tx.Actor.Name))
		return view, db.PasswordsTurnOn(ctx)
	case view.Provider == "":
		return view, words.Refuse(api.CodeConflict, "signin.off_needs_provider")
	case view.Account == nil || !view.Account.Usable:
		// Linking went all the way through the provider, so it shows that this owner can come back.
		return view, words.Refuse(api.CodeConflict, "signin.off_needs_account", "provider", view.Provider)
	}
	tx.Notice("", "", words.New("notice.passwords_off", "member", tx.Actor.Name, "provider", view.Provider))
	return view, db.PasswordsTurnOff(ctx)
}

// keepAnOwnerIn goes before an owner loses their level or their account.
// While passwords are off, it refuses that for the last one who can sign in.
func keepAnOwnerIn(ctx context.Context, tx *call.Tx, name string) error {
	if ways, err := methods(ctx, tx.Pipeline, tx); err != nil || ways.Passwords {
		return err
	}
	linked, err := memberdb.New(tx).AccountHolders(ctx, tx.Pipeline.Settings.Provider.Issuer())
	linked = slices.DeleteFunc(linked, func(holder string) bool { return !isOwner(tx.Roster.Members[holder].Member) })
	if err == nil && slices.Equal(linked, []string{name}) {
		return words.Refuse(api.CodeConflict, "signin.last_linked_owner", "member", name)
	}
	return err
}
