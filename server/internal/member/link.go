package member

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/store"
)

const (
	linkLifetime = 72 * time.Hour
	// tokenOwner is the person whom an owner's token from the environment creates.
	tokenOwner          = "owner"
	minOwnerTokenLength = 32
)

var errLinkSpent = words.Refuse(api.CodeNotFound, "member.link_spent")

// FirstOwner prepares a board that has no owner. With a token it creates the
// human "owner"; with none it returns the link that creates one.
func FirstOwner(ctx context.Context, p *call.Pipeline, token string) (link string, err error) {
	if token != "" && (len(token) < minOwnerTokenLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("TEAMBOARD_OWNER_TOKEN takes %d or more ASCII characters and no spaces; make one with `openssl rand -hex 32`", minOwnerTokenLength)
	}
	err = p.System(ctx, func(tx *call.Tx) (err error) {
		switch {
		case owners(tx.Roster) > 0:
			link = ""
		case token == "":
			link, err = newLink(ctx, tx, "")
		default:
			if _, err = createOwner(ctx, tx, tokenOwner); err == nil {
				_, err = storeToken(ctx, tx, tokenOwner, firstTokenLabel, false, token)
			}
		}
		return err
	})
	return link, err
}

func createOwner(ctx context.Context, tx *call.Tx, name string) (api.Member, error) {
	return Create(ctx, tx, api.MemberCreateInput{Name: name, Kind: api.KindHuman, MemberFields: api.MemberFields{Level: api.LevelOwner}})
}

// HostLink makes a sign-in link on the authority of whoever can open the
// database. With no name it is for the only owner, or creates the first.
func HostLink(ctx context.Context, p *call.Pipeline, name string) (link string, err error) {
	err = p.System(ctx, func(tx *call.Tx) error {
		person := name
		switch count := owners(tx.Roster); {
		case count == 0:
			link, err = newLink(ctx, tx, "")
			return err
		case name == "" && count > 1:
			return words.Invalid("member", "member.which_owner", "count", count)
		case name == "":
			for _, m := range tx.Roster.Members {
				if isOwner(m.Member) {
					person = m.Name
				}
			}
		}
		link, err = personLink(ctx, tx, person)
		return err
	})
	return link, err
}

func loginLink(ctx context.Context, tx *call.Tx, in api.MemberLoginLinkInput) (api.LoginLink, error) {
	if err := authority.MayMakeLoginLink(tx.Actor, in.Member); err != nil {
		return api.LoginLink{}, err
	}
	url, err := personLink(ctx, tx, in.Member)
	return api.LoginLink{URL: url}, err
}

func personLink(ctx context.Context, tx *call.Tx, name string) (string, error) {
	m, err := tx.Member(name)
	switch {
	case err != nil:
		return "", err
	case m.Kind != api.KindHuman:
		return "", words.Invalid("member", "member.not_a_person", "member", m.Name)
	case m.Disabled:
		return "", words.Refuse(api.CodeConflict, "member.disabled", "member", m.Name)
	}
	noteIssue(tx, "login_link", m.Name)
	return newLink(ctx, tx, m.Name)
}

// newLink puts the code in the fragment, which reaches no log and no link preview.
func newLink(ctx context.Context, tx *call.Tx, name string) (string, error) {
	code := rand.Text()
	err := memberdb.New(tx).LinkInsert(ctx, memberdb.LinkInsertParams{
		Hash: call.HashToken(code), Member: name, ExpiresAt: tx.Now().Add(linkLifetime),
		FromHost: tx.Actor.Name == call.Tracker.Name,
	})
	return tx.Pipeline.Settings.PublicURL + "/welcome#" + code, err
}

// PeekLink says whom a link is for, and leaves it good.
func PeekLink(ctx context.Context, p *call.Pipeline, code string) (info api.LinkInfo, err error) {
	err = p.SystemRead(ctx, func(tx *call.Tx) error {
		info, err = readLink(ctx, tx, call.HashToken(code))
		return err
	})
	return info, err
}

func readLink(ctx context.Context, tx *call.Tx, hash []byte) (api.LinkInfo, error) {
	row, err := memberdb.New(tx).LinkGet(ctx, hash, tx.Now())
	if store.Missing(err) || (err == nil && row.Member == "" && owners(tx.Roster) > 0) {
		return api.LinkInfo{}, errLinkSpent
	} else if err != nil {
		return api.LinkInfo{}, err
	}
	ways, err := methods(ctx, tx.Pipeline, tx)
	// Anyone can make a link for themselves, and with such links could outlast their account at the provider.
	direct := !ways.Passwords && (row.FromHost || ways.Provider == "")
	return api.LinkInfo{Setup: row.Member == "", Member: row.Member, Direct: direct}, err
}

// spendLink returns the link's person, whom it may first create. Their other links and their sessions end.
func spendLink(ctx context.Context, tx *call.Tx, link api.LinkInfo, ownerName string) (string, error) {
	if link.Setup {
		owner, err := createOwner(ctx, tx, strings.TrimSpace(ownerName))
		return owner.Name, err
	}
	return link.Member, signOutOthers(ctx, tx, link.Member, "")
}
