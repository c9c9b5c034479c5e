package call

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/roster"
)

// Actor is whom a call acts as. Level and Projects are what it may use in this
// call, which through a bridge or a delegate token is less than the member has.
type Actor struct {
	api.Member
	TokenID string
	// Session marks a browser's cookie.
	Session bool
	// Via is the bridge's name, or the delegate token's label.
	Via string
	// Guest marks a bridge that speaks for an identity that nobody has linked.
	Guest bool
}

// Tracker is the actor of what the server does by itself.
var Tracker = Actor{Member: api.Member{Level: api.LevelOwner}}

// Human reports a person's own say: not an agent, a guest or a delegate token.
func (a Actor) Human() bool { return a.Kind == api.KindHuman && !a.Delegate }

// Person reports a human, also through a delegate token.
func (a Actor) Person() bool { return a.Kind == api.KindHuman }

// Sees is the one rule for reads, search, files and pushed events. The team room has no project.
func (a Actor) Sees(project string) bool { return roster.Sees(a.Member, project) }

// Need refuses an actor below level. deed is the key of a wording that ends "only an owner can ...".
func (a Actor) Need(level api.Level, deed string) error {
	if a.Level.AtLeast(level) {
		return nil
	}
	if a.Delegate && level == api.LevelOwner {
		return words.Refuse(api.CodeForbidden, "rights.delegate", "deed", words.New(deed))
	}
	values := []any{"deed", words.New(deed), "member", a.Name, "level", words.New("level." + string(a.Level))}
	if !a.Human() {
		values = append(values, "advice", words.New("rights.ask_person")) // Without this value there is no hint.
	}
	return words.Refuse(api.CodeForbidden, "rights.needs_"+string(level), values...)
}

// Deed says in people's words what an operation does.
func Deed(spec *api.Spec) words.Phrase {
	if deed := words.New("deed." + strings.ReplaceAll(spec.Name, ".", "_")); deed.Known() {
		return deed
	}
	return words.New("deed.other")
}

// NewID returns an opaque id with a prefix that says what it names.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:20]) }

// HashToken is how a token is stored. Tokens are random, so a fast hash is enough.
func HashToken(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

var errNoToken = words.Refuse(api.CodeUnauthenticated, "member.no_token")

// Authenticate returns a token's actor, checked against the database.
func (p *Pipeline) Authenticate(ctx context.Context, token string) (actor Actor, err error) {
	_, err = p.perform(ctx, Request{Token: token, Operation: "authenticate"}, func(c *Call) error {
		actor = c.Actor
		return c.admit(ctx)
	})
	return actor, err
}

// Identify is Authenticate from the cache, which may be a moment old. It is
// for limits and presence; Do checks again.
func (p *Pipeline) Identify(ctx context.Context, token string) (Actor, error) {
	c := &Call{Pipeline: p, Roster: p.Roster()}
	switch err := c.authenticate(ctx, token); {
	case err == nil:
		return c.Actor, nil
	case errors.Is(err, errNoToken) && c.checked:
		return Actor{}, err
	}
	return p.Authenticate(ctx, token)
}

func (c *Call) authenticate(ctx context.Context, token string) (err error) {
	var found *roster.Credential
	if token != "" {
		if found, err = c.Roster.Credential(ctx, c.Pipeline.DB, HashToken(token)); err != nil {
			return err
		}
	}
	if found == nil {
		c.checked = true // that did not come from the cache
		return errNoToken
	}
	member := c.Roster.Members[found.Member]
	if member == nil || member.Disabled || (found.ExpiresAt != nil && found.ExpiresAt.Before(c.Pipeline.Now())) {
		return errNoToken
	}
	c.principal = member.Name
	c.Actor = Actor{Member: member.Member, TokenID: found.ID, Session: found.Session}
	if found.Delegate {
		c.Actor.Delegate, c.Actor.Via = true, found.Label
		c.Actor.Level = lower(member.Level, api.LevelManager)
	}
	return nil
}

// ActingFor returns the actor that a bridge becomes for identity: the linked
// member within the rights of both, or a guest.
func ActingFor(r *roster.Roster, bridge Actor, identity string) Actor {
	actor := bridge
	actor.Via = bridge.Name
	linked := r.Linked(identity)
	if linked == nil {
		actor.Guest = true
		return actor
	}
	actor.Member = linked.Member
	actor.Level = lower(linked.Level, bridge.Level)
	if bridge.Projects != nil {
		actor.Projects = slices.DeleteFunc(slices.Clone(bridge.Projects), func(key string) bool { return !roster.Sees(linked.Member, key) })
	}
	return actor
}

func lower(a, b api.Level) api.Level {
	if a.AtLeast(b) {
		return b
	}
	return a
}
