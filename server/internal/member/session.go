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

// Welcome uses a link: it sets the person's password and signs them in. A refusal leaves the link good.
func Welcome(ctx context.Context, p *call.Pipeline, in api.WelcomeInput) (session Session, err error) {
	if _, err := PeekLink(ctx, p, in.Code); err != nil {
		return session, err
	}
	hash, err := hashNewPassword(ctx, "password", in.Password)
	if err != nil {
		return session, err
	}
	err = p.System(ctx, func(tx *call.Tx) error {
		link, err := readLink(ctx, tx, in.Code)
		if err != nil {
			return err
		}
		if link.Setup {
			owner, err := createOwner(ctx, tx, strings.TrimSpace(in.Name))
			if err != nil {
				return err
			}
			link.Member = owner.Name
		}
		if err := setPassword(ctx, tx, link.Member, hash, ""); err != nil {
			return err
		}
		session, err = openSession(ctx, tx, link.Member)
		return err
	})
	return session, err
}

// Login signs a person in by password.
func Login(ctx context.Context, p *call.Pipeline, in api.LoginInput) (session Session, err error) {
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
	hash, err := hashNewPassword(ctx, "new", in.New)
	if err != nil {
		return err
	}
	wrong := words.Invalid("old", "member.wrong_old_password")
	return withPassword(ctx, p, actor.Name, in.Old, wrong, func(tx *call.Tx) error {
		return setPassword(ctx, tx, actor.Name, hash, actor.TokenID)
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

func setPassword(ctx context.Context, tx *call.Tx, name, hash, keptSession string) error {
	db := memberdb.New(tx)
	if err := db.PasswordSet(ctx, name, hash); err != nil {
		return err
	}
	noteIssue(tx, "password", name)
	ended, err := endSignIns(ctx, db, name, keptSession)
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
