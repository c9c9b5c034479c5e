package member

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/openid"
	"uix.su/teamboard/server/internal/store"
)

// AttemptLifetime is how long a person may stay at the provider.
const AttemptLifetime = 15 * time.Minute

var (
	errNoProvider   = words.Refuse(api.CodeNotFound, "signin.no_provider")
	errAttemptSpent = words.Refuse(api.CodeForbidden, "signin.attempt_spent")
)

// attempt is one trip to the provider. Its row's key, its nonce and its PKCE verifier all follow from
// the state and a secret in the browser's cookie, so no other browser can finish it, and the database holds no secret.
type attempt struct{ browser, state string }

func (a attempt) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(a.browser))
	mac.Write([]byte(purpose + ":" + a.state))
	return mac.Sum(nil)
}

func (a attempt) key() []byte { return a.derive("key") }

func (a attempt) proof() openid.Proof {
	encode := base64.RawURLEncoding.EncodeToString
	return openid.Proof{State: a.state, Nonce: encode(a.derive("nonce")), Verifier: encode(a.derive("verifier"))}
}

// StartAttempt returns the provider's page for the browser that holds a secret. With in.Link, actor is who is signed in there.
func StartAttempt(ctx context.Context, p *call.Pipeline, browser string, actor call.Actor, in api.OIDCStartInput) (string, error) {
	if p.Settings.Provider == nil {
		return "", errNoProvider
	}
	a := attempt{browser, rand.Text()}
	row := memberdb.AttemptInsertParams{Hash: a.key(), ExpiresAt: p.Now().Add(AttemptLifetime)}
	switch {
	case in.Link && in.Code != "":
		return "", words.Invalid("link", "signin.link_or_code")
	case in.Link && !actor.Session:
		return "", words.Refuse(api.CodeForbidden, "signin.link_needs_session")
	case in.Link:
		row.Session = actor.TokenID
	case in.Code != "":
		link, err := PeekLink(ctx, p, in.Code)
		if err != nil {
			return "", err
		}
		row.Link = call.HashToken(in.Code)
		if link.Setup {
			if row.OwnerName = strings.TrimSpace(in.Name); !namePattern.MatchString(row.OwnerName) {
				return "", errBadName
			}
		}
	}
	url, err := p.Settings.Provider.AuthURL(ctx, a.proof())
	if err != nil {
		return "", providerRefusal(ctx, p, err)
	}
	db := memberdb.New(p.DB)
	return url, errors.Join(db.AttemptsDeleteExpired(ctx, p.Now()), db.AttemptInsert(ctx, row))
}

// FinishAttempt takes the provider's answer, and spends the attempt whatever comes of it.
// A person who was linking an account stays in their session, so theirs has no token.
func FinishAttempt(ctx context.Context, p *call.Pipeline, browser string, in api.OIDCFinishInput) (session Session, err error) {
	provider := p.Settings.Provider
	if provider == nil {
		return session, errNoProvider
	}
	a := attempt{browser, in.State}
	began, err := memberdb.New(p.DB).AttemptTake(ctx, a.key(), p.Now())
	switch {
	case store.Missing(err):
		return session, errAttemptSpent
	case err != nil:
		return session, err
	case in.Error != "" || in.Code == "":
		return session, words.Refuse(api.CodeForbidden, "signin.declined", "provider", provider.Host(), "reason", openid.ErrorName(in.Error))
	}
	account, err := provider.Redeem(ctx, in.Code, a.proof())
	if err != nil {
		return session, providerRefusal(ctx, p, err)
	}
	err = p.System(ctx, func(tx *call.Tx) (err error) {
		var name string
		switch {
		case began.Session != "":
			session.Member, err = linkInSession(ctx, tx, began.Session, account)
			return err
		case began.Link != nil:
			name, err = linkByInvitation(ctx, tx, began, account)
		default:
			name, err = accountHolder(ctx, tx, account)
		}
		if err == nil {
			session, err = openSession(ctx, tx, name)
		}
		return err
	})
	return session, err
}

// linkInSession needs the session still to be live, which it is not for a person who was disabled meanwhile.
func linkInSession(ctx context.Context, tx *call.Tx, session string, account openid.Account) (api.Member, error) {
	name, err := memberdb.New(tx).SessionMember(ctx, session, tx.Now())
	if store.Missing(err) {
		return api.Member{}, errAttemptSpent
	} else if err != nil {
		return api.Member{}, err
	}
	return tx.Roster.Members[name].Member, linkAccount(ctx, tx, name, account, session)
}

func linkByInvitation(ctx context.Context, tx *call.Tx, began memberdb.AttemptTakeRow, account openid.Account) (string, error) {
	link, err := readLink(ctx, tx, began.Link)
	if err != nil {
		return "", err
	}
	name, err := spendLink(ctx, tx, link, began.OwnerName)
	if err != nil {
		return "", err
	}
	return name, linkAccount(ctx, tx, name, account, "")
}

// providerRefusal gives the log the cause, and the person what they can do about it.
func providerRefusal(ctx context.Context, p *call.Pipeline, err error) error {
	p.Log.WarnContext(ctx, "single sign-on failed", "error", err)
	if errors.Is(err, openid.ErrUnavailable) {
		return words.Refuse(api.CodeUnavailable, "signin.provider_down", "provider", p.Settings.Provider.Host())
	}
	return words.Refuse(api.CodeForbidden, "signin.not_confirmed", "provider", p.Settings.Provider.Host())
}
