package member

import (
	"context"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/store"
)

// SessionLifetime is how long a browser stays signed in.
const SessionLifetime = 30 * 24 * time.Hour

// Session is a signed-in person, with the token that their cookie holds.
type Session struct {
	Member api.Member
	Token  string
}

var errWrongPassword = words.Refuse(api.CodeUnauthenticated, "member.wrong_password")

// Hashing is slow, so each function here does it between its transactions, and
// checks again in the last one whatever it relied on.

// Welcome uses a link: it sets the person's password and signs them in. While passwords
// are off, a direct link signs them in without one. A refusal leaves the link good.
func Welcome(ctx context.Context, p *call.Pipeline, in api.WelcomeInput) (session Session, err error) {
	link, err := PeekLink(ctx, p, in.Code)
	if err != nil {
		return session, err
	}
	if err := mayWelcome(ctx, p, p.DB, link, in.Password); err != nil {
		return session, err
	}
	var hash string
	if in.Password != "" {
		if hash, err = hashNewPassword(ctx, "password", in.Password); err != nil {
			return session, err
		}
	}
	err = p.System(ctx, func(tx *call.Tx) error {
		link, err := readLink(ctx, tx, call.HashToken(in.Code))
		if err != nil {
			return err
		}
		if err := mayWelcome(ctx, p, tx, link, in.Password); err != nil {
			return err
		}
		name, err := spendLink(ctx, tx, link, in.Name)
		if err == nil && hash != "" {
			err = setPassword(ctx, tx, name, hash)
		}
		if err == nil {
			session, err = openSession(ctx, tx, name)
		}
		return err
	})
	return session, err
}

func mayWelcome(ctx context.Context, p *call.Pipeline, db memberdb.DBTX, link api.LinkInfo, password string) error {
	switch ways, err := methods(ctx, p, db); {
	case err != nil:
		return err
	case ways.Passwords:
		return checkNewPassword("password", password)
	case password != "":
		return errPasswordsOff
	case !link.Direct:
		return words.Refuse(api.CodeForbidden, "signin.link_needs_provider", "provider", ways.Provider)
	}
	return nil
}

// Login signs a person in by password.
func Login(ctx context.Context, p *call.Pipeline, in api.LoginInput) (session Session, err error) {
	if err := needPasswords(ctx, p.DB); err != nil {
		return session, err
	}
	name := strings.TrimSpace(in.Name)
	if !namePattern.MatchString(name) {
		return session, errWrongPassword
	}
	name = strings.ToLower(name)
	err = withPassword(ctx, p, name, in.Password, errWrongPassword, func(tx *call.Tx) error {
		session, err = openSession(ctx, tx, name)
		return err
	})
	return session, err
}

// ChangePassword replaces the actor's password, and signs out their other browsers.
func ChangePassword(ctx context.Context, p *call.Pipeline, actor call.Actor, in api.PasswordInput) error {
	if !actor.Human() {
		return words.Refuse(api.CodeForbidden, "member.password_needs_session")
	}
	if err := needPasswords(ctx, p.DB); err != nil {
		return err
	}
	hash, err := hashNewPassword(ctx, "new", in.New)
	if err != nil {
		return err
	}
	wrong := words.Invalid("old", "member.wrong_old_password")
	return withPassword(ctx, p, actor.Name, in.Old, wrong, func(tx *call.Tx) error {
		if err := setPassword(ctx, tx, actor.Name, hash); err != nil {
			return err
		}
		return signOutOthers(ctx, tx, actor.Name, actor.TokenID)
	})
}

// Logout ends the session that token names, if it still exists.
func Logout(ctx context.Context, p *call.Pipeline, token string) error {
	return p.System(ctx, func(tx *call.Tx) error {
		name, err := memberdb.New(tx).SessionDelete(ctx, call.HashToken(token))
		if store.Missing(err) {
			return nil
		} else if err != nil {
			return err
		}
		_, err = Announce(ctx, tx, name)
		return err
	})
}

// withPassword runs fn in a transaction in which password is the enabled member's, or else returns wrong.
func withPassword(ctx context.Context, p *call.Pipeline, name, password string, wrong error, fn func(tx *call.Tx) error) error {
	hash, err := memberdb.New(p.DB).PasswordGet(ctx, name)
	if err != nil && !store.Missing(err) {
		return err
	}
	if matches, err := passwordMatches(ctx, hash, password); err != nil {
		return err
	} else if !matches {
		return wrong
	}
	return p.System(ctx, func(tx *call.Tx) error {
		if err := needPasswords(ctx, tx); err != nil {
			return err
		}
		present, err := memberdb.New(tx).PasswordGet(ctx, name)
		if err != nil {
			return err
		}
		if present != hash || tx.Roster.Members[name].Disabled {
			return wrong
		}
		return fn(tx)
	})
}

func setPassword(ctx context.Context, tx *call.Tx, name, hash string) error {
	noteIssue(tx, "password", name)
	return memberdb.New(tx).PasswordSet(ctx, name, hash)
}

// signOutOthers is endSignIns where nothing else announces the change.
func signOutOthers(ctx context.Context, tx *call.Tx, name, keptSession string) error {
	ended, err := endSignIns(ctx, memberdb.New(tx), name, keptSession)
	if err == nil && ended > 0 {
		_, err = Announce(ctx, tx, name)
	}
	return err
}

// endSignIns spends a person's links, and ends their sessions but for one.
func endSignIns(ctx context.Context, db *memberdb.Queries, name, keptSession string) (sessions int64, err error) {
	if err := db.LinksDelete(ctx, name); err != nil {
		return 0, err
	}
	return db.SessionsDeleteOthers(ctx, name, keptSession)
}

func openSession(ctx context.Context, tx *call.Tx, name string) (Session, error) {
	session := Session{Member: tx.Roster.Members[name].Member, Token: newSecret()}
	session.Member.Online = true
	return session, memberdb.New(tx).SessionInsert(ctx, memberdb.SessionInsertParams{
		ID: call.NewID("ses"), Hash: call.HashToken(session.Token), Member: name, ExpiresAt: tx.Now().Add(SessionLifetime),
	})
}
