package transport_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/openidtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

// sso is a board with a provider.
type sso struct {
	*st.Server
	t        *testing.T
	provider *openidtest.Provider
	logFile  string
}

func newSSO(t *testing.T, options ...func(*server.Config)) sso {
	t.Helper()
	s := sso{t: t, provider: openidtest.New(t), logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logFile)
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	s.Server = st.New(t, append(options, func(c *server.Config) {
		c.OIDC = server.OIDC{Issuer: s.provider.URL, ClientID: openidtest.ClientID, ClientSecret: openidtest.ClientSecret}
		c.Log = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})...)
	return s
}

func (s sso) log() string {
	content, err := os.ReadFile(s.logFile)
	require.NoError(s.t, err)
	return string(content)
}

// trip is a browser that has been sent to the provider.
type trip struct {
	page    string
	browser header
}

func (s sso) start(input string, h header) trip {
	s.t.Helper()
	started := send(s.t, s.Server, "POST /auth/oidc/start", input, h)
	var out api.OIDCStart
	require.NoError(s.t, json.Unmarshal([]byte(started.body), &out))
	return trip{out.URL, browser(s.t, s.Server, started)}
}

func (s sso) finish(answer openidtest.Answer, h header) response {
	s.t.Helper()
	return send(s.t, s.Server, "POST /auth/oidc/finish", fmt.Sprintf(`{"state":%q,"code":%q}`, answer.State, answer.Code), h)
}

// through makes the whole trip as an account that the provider calls "owner".
func (s sso) through(input string, h header, subject string) response {
	s.t.Helper()
	trip := s.start(input, h)
	return s.finish(s.provider.SignIn(trip.page, subject, openidtest.Claims{"preferred_username": "owner", "email": "owner"}), trip.browser)
}

// invitation is the input that uses a new sign-in link.
func (s sso) invitation(name string) string {
	s.t.Helper()
	return fmt.Sprintf(`{"code":%q}`, linkCode(s.t, s.Server, st.Do(s.t, s.Owner, api.MemberLoginLink, api.MemberLoginLinkInput{Member: name}).URL))
}

// join adds a person who takes up their invitation with an account.
func (s sso) join(name string, level api.Level, subject string) (st.Member, header) {
	s.t.Helper()
	person := s.Member(name, api.KindHuman, api.MemberFields{Level: level})
	return person, browser(s.t, s.Server, s.through(s.invitation(name), nil, subject))
}

// who names the member that a browser is signed in as, if any.
func (s sso) who(page header) string {
	s.t.Helper()
	var me api.Member
	require.NoError(s.t, json.Unmarshal([]byte(send(s.t, s.Server, "GET /api/v1/member.me", "", page).body), &me))
	return me.Name
}

func assertRefused(t *testing.T, key string, got response) {
	t.Helper()
	assert.Contains(t, got.body, `"key":"`+key+`"`)
	assert.Empty(t, got.Cookies())
}

func TestAnInvitationLinksAnAccount(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	s.Member("ann", api.KindHuman, api.MemberFields{})
	for _, identity := range []string{"oidc:Ab", "oidc:" + s.provider.URL + "#Ab", "gitea:owner"} {
		st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: identity})
	}
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "Ab"))

	invitation := s.invitation("ann")
	late := s.start(invitation, nil)
	assert.Equal(t, "ann", s.who(browser(t, s.Server, s.through(invitation, nil, "Ab"))))
	assertRefused(t, "member.link_spent", send(t, s.Server, "POST /auth/oidc/start", invitation, nil))
	assertRefused(t, "member.link_spent", s.finish(s.provider.SignIn(late.page, "late", nil), late.browser))
	assert.Equal(t, "ann", s.who(browser(t, s.Server, s.through(`{}`, nil, "Ab"))))
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "ab"))

	view := st.Do(t, s.Owner, api.SignInGet, api.SignInGetInput{Member: "Ann"})
	require.NotNil(t, view.Account)
	assert.Equal(t, api.SignInAccount{Issuer: s.provider.URL, Subject: "Ab", Label: "owner", LinkedAt: view.Account.LinkedAt, Usable: true}, *view.Account)
	assert.Equal(t, []string{"owner"}, view.Unlinked)

	invitation = s.invitation("owner")
	assertRefused(t, "signin.account_taken", s.through(invitation, nil, "Ab"))
	assert.Equal(t, "owner", s.who(browser(t, s.Server, s.through(invitation, nil, "ab"))), "a refusal leaves the link good")

	// The same subject at another provider is somebody else.
	s.provider = openidtest.New(t)
	s.Config.OIDC.Issuer = s.provider.URL
	s.Restart()
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "Ab"))
	assert.False(t, st.Do(t, s.Owner, api.SignInGet, api.SignInGetInput{}).Account.Usable)
}

func TestTheFirstOwnerComesThroughTheProvider(t *testing.T) {
	t.Parallel()
	s := newSSO(t, func(c *server.Config) { c.OwnerToken = "" })
	input := func(name string) string {
		return fmt.Sprintf(`{"code":%q,"name":%q}`, linkCode(t, s.Server, s.SetupLink()), name)
	}
	assertRefused(t, "input.slug", send(t, s.Server, "POST /auth/oidc/start", input("шеф"), nil))
	rival := s.start(input("rival"), nil)
	assert.Contains(t, s.through(input("Chief"), nil, "1").body, `"name":"chief","kind":"human","level":"owner"`)
	assertRefused(t, "member.link_spent", s.finish(s.provider.SignIn(rival.page, "2", nil), rival.browser))
}

func TestLinkingAndUnlinkingInTheSettings(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	const link = `{"link":true}`
	ann, agent := s.Member("ann", api.KindHuman, api.MemberFields{}), s.Agent("coder")
	page := browser(t, s.Server, welcome(t, s.Server, "ann", "long enough"))
	assertRefused(t, "member.no_token", send(t, s.Server, "POST /auth/oidc/start", link, nil))
	assertRefused(t, "request.origin", send(t, s.Server, "POST /auth/oidc/start", link, header{"Cookie": page["Cookie"]}))
	assertRefused(t, "signin.link_needs_session", send(t, s.Server, "POST /auth/oidc/start", link, bearer(agent.Token)))

	assert.Contains(t, s.through(link, page, "1").body, `"name":"ann"`)
	first := browser(t, s.Server, s.through(`{}`, nil, "1"))
	s.through(link, page, "2")
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "1"))
	second := browser(t, s.Server, s.through(`{}`, nil, "2"))
	assert.Equal(t, []string{"ann", "", "ann"}, []string{s.who(page), s.who(first), s.who(second)})

	st.Refused(t, api.CodeForbidden, ann, api.SignInGet, api.SignInGetInput{Member: "owner"})
	st.Refused(t, api.CodeForbidden, ann, api.SignInUnlink, api.SignInUnlinkInput{Member: "owner"})
	assert.Empty(t, st.Do(t, ann, api.SignInGet, api.SignInGetInput{}).Unlinked)
	assert.Equal(t, 200, send(t, s.Server, "POST /api/v1/signin.unlink", `{"member":"ann"}`, page).StatusCode)
	assert.Equal(t, []string{"ann", ""}, []string{s.who(page), s.who(second)})
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "2"))
	st.Refused(t, api.CodeNotFound, ann, api.SignInUnlink, api.SignInUnlinkInput{Member: "ann"})

	left := s.start(link, page)
	send(t, s.Server, "POST /auth/logout", "", page)
	assertRefused(t, "signin.attempt_spent", s.finish(s.provider.SignIn(left.page, "3", nil), left.browser))

	bob, _ := s.join("bob", api.LevelViewer, "4")
	assert.Equal(t, "signin.set_password_first", st.Refused(t, api.CodeConflict, bob, api.SignInUnlink, api.SignInUnlinkInput{Member: "bob"}).Key)
}

func TestDisabledAndDeletedPeopleStayOut(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	s.join("ann", api.LevelWorker, "1")
	invited := s.start(s.invitation("ann"), nil)
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "ann", Disabled: api.Set(true)})
	assertRefused(t, "signin.disabled", s.through(`{}`, nil, "1"))
	assertRefused(t, "member.link_spent", s.finish(s.provider.SignIn(invited.page, "1", nil), invited.browser))
	st.Do(t, s.Owner, api.MemberDelete, api.MemberDeleteInput{Member: "ann"})
	assertRefused(t, "signin.not_linked", s.through(`{}`, nil, "1"))
	_, page := s.join("bob", api.LevelWorker, "1")
	assert.Equal(t, "bob", s.who(page))
}

func TestAnAttemptWorksOnceInItsOwnBrowser(t *testing.T) {
	t.Parallel()
	var clock testclock.Clock
	s := newSSO(t, clock.Use, func(c *server.Config) { c.PublicURL = "https://board.example.com" })
	s.join("ann", api.LevelWorker, "1")
	peer := s
	peer.Server = s.Peer()

	mine, other := s.start(`{}`, nil), s.start(`{}`, nil)
	assert.True(t, strings.HasPrefix(mine.browser["Cookie"], "__Host-"))
	assert.Contains(t, mine.page, "redirect_uri=https%3A%2F%2Fboard.example.com%2Fauth%2Foidc%2Fcallback")
	secondTab := s.start(`{}`, mine.browser)
	answer := s.provider.SignIn(mine.page, "1", nil)
	assertRefused(t, "signin.attempt_spent", s.finish(answer, nil))
	assertRefused(t, "signin.attempt_spent", s.finish(answer, other.browser))
	assert.Equal(t, "ann", s.who(browser(t, s.Server, peer.finish(answer, secondTab.browser))))
	assertRefused(t, "signin.attempt_spent", s.finish(answer, mine.browser))

	replayed := s.provider.SignIn(other.page, "1", nil)
	replayed.Code = answer.Code
	assertRefused(t, "signin.not_confirmed", s.finish(replayed, other.browser))
	foreign := s.provider.SignIn(secondTab.page, "1", openidtest.Claims{"aud": "another-client"})
	assertRefused(t, "signin.not_confirmed", s.finish(foreign, mine.browser))
	assertRefused(t, "signin.attempt_spent", s.finish(s.provider.SignIn(secondTab.page, "1", nil), mine.browser))

	declined := s.provider.SignIn(s.start(`{}`, mine.browser).page, "1", nil)
	assertRefused(t, "signin.declined", send(t, s.Server, "POST /auth/oidc/finish", `{"error":"access_denied","state":"`+declined.State+`"}`, mine.browser))
	slow := s.provider.SignIn(s.start(`{}`, mine.browser).page, "1", nil)
	clock.Advance(member.AttemptLifetime + time.Minute)
	assertRefused(t, "signin.attempt_spent", s.finish(slow, mine.browser))
	assertRefused(t, "signin.other_address", send(t, s.Server, "POST /auth/oidc/start", `{}`, header{"Origin": s.URL()}))

	send(t, s.Server, "GET "+api.PageOIDCCallback+"?code="+answer.Code+"&state="+answer.State, "", nil)
	log := s.log()
	assert.Contains(t, log, "invalid_grant")
	_, cookie, _ := strings.Cut(mine.browser["Cookie"], "=")
	for _, secret := range []string{answer.Code, answer.State, answer.Token, foreign.Code, foreign.Token, cookie, openidtest.ClientSecret} {
		assert.NotContains(t, log, secret)
	}
}

func TestTheBoardOutlivesItsProvider(t *testing.T) {
	t.Parallel()
	s := newSSO(t)
	s.join("ann", api.LevelWorker, "1")
	s.provider.Break(openidtest.Discovery, openidtest.Hang)
	s.Restart()
	assert.Equal(t, 200, welcome(t, s.Server, "owner", "long enough").StatusCode)

	s.provider.Break(openidtest.Discovery, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	down := send(t, s.Server, "POST /auth/oidc/start", `{}`, header{"Accept-Language": "ru"})
	assertRefused(t, "signin.provider_down", down)
	assert.Contains(t, down.body, "Служба входа 127.0.0.1")
	s.provider.Mend()
	assert.Equal(t, "ann", s.who(browser(t, s.Server, s.through(`{}`, nil, "1"))))
}
