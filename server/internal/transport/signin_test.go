package transport_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func linkCode(t *testing.T, s *st.Server, link string) string {
	t.Helper()
	page, code, _ := strings.Cut(link, "#")
	require.Equal(t, s.PublicURL()+"/welcome", page)
	return code
}

// browser returns the headers that a page of the board sends after this response.
func browser(t *testing.T, s *st.Server, signedIn response) header {
	t.Helper()
	require.Equal(t, 200, signedIn.StatusCode, signedIn.body)
	cookie := signedIn.Cookies()[0]
	return header{"Cookie": cookie.Name + "=" + cookie.Value, "Origin": s.PublicURL()}
}

func welcome(t *testing.T, s *st.Server, member, password string) response {
	t.Helper()
	link := st.Do(t, s.Owner, api.MemberLoginLink, api.MemberLoginLinkInput{Member: member})
	return send(t, s, "POST /auth/welcome", fmt.Sprintf(`{"code":%q,"password":%q}`, linkCode(t, s, link.URL), password), nil)
}

func login(t *testing.T, s *st.Server, name, password string, h header) response {
	t.Helper()
	return send(t, s, "POST /auth/login", fmt.Sprintf(`{"name":%q,"password":%q}`, name, password), h)
}

func TestFirstRun(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.OwnerToken = "" })
	peer := s.Peer()
	code, spare := linkCode(t, s, s.SetupLink()), linkCode(t, peer, peer.SetupLink())
	use := func(code, name, password string) response {
		return send(t, s, "POST /auth/welcome", fmt.Sprintf(`{"code":%q,"name":%q,"password":%q}`, code, name, password), nil)
	}
	assert.JSONEq(t, `{"setup":true}`, send(t, s, "POST /auth/link", `{"code":"`+code+`"}`, nil).body)
	assert.Equal(t, 404, use("wrong", "chief", "long enough").StatusCode)
	assert.Contains(t, use(code, "шеф", "long enough").body, `"field":"name"`)
	assert.Contains(t, use(code, "chief", "short").body, `"field":"password"`)

	signedIn := use(code, "Chief", "мой пароль")
	page := browser(t, s, signedIn)
	cookie := signedIn.Cookies()[0]
	assert.Equal(t, []any{true, false, http.SameSiteLaxMode}, []any{cookie.HttpOnly, cookie.Secure, cookie.SameSite})
	assert.Contains(t, send(t, peer, "GET /api/v1/member.me", "", page).body, `"name":"chief","kind":"human","level":"owner"`)
	assert.Equal(t, 404, use(code, "second", "long enough").StatusCode)
	assert.Equal(t, 404, use(spare, "second", "long enough").StatusCode)
	assert.Equal(t, 200, login(t, s, "CHIEF", "мои\u0306 пароль", nil).StatusCode)
	s.Restart()
	assert.Empty(t, s.SetupLink())
}

func TestPasswordsAndSessions(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Member("lead", api.KindHuman, api.MemberFields{})
	me := func(h header) int { return send(t, s, "GET /api/v1/member.me", "", h).StatusCode }
	first := browser(t, s, welcome(t, s, "lead", "first password"))
	second := browser(t, s, login(t, s, "lead", "first password", nil))
	wrong := login(t, s, "lead", "not the password", nil)
	assert.Equal(t, 401, wrong.StatusCode)
	assert.Equal(t, wrong.body, login(t, s, "nobody", "first password", nil).body)
	assert.Equal(t, wrong.body, login(t, s, "owner", "", nil).body, "a person with no password cannot sign in")

	assert.Contains(t, send(t, s, "POST /auth/password", `{"old":"wrong","new":"second password"}`, first).body, `"field":"old"`)
	assert.Equal(t, 200, send(t, s, "POST /auth/password", `{"old":"first password","new":"second password"}`, first).StatusCode)
	assert.Equal(t, []int{200, 401}, []int{me(first), me(second)})
	assert.Equal(t, 401, login(t, s, "lead", "first password", nil).StatusCode)

	socket := dial(t, s, first)
	assert.Negative(t, send(t, s, "POST /auth/logout", "", first).Cookies()[0].MaxAge)
	socket.closeStatus()
	assert.Equal(t, 401, me(first))
	assert.Equal(t, 200, send(t, s, "POST /auth/logout", "", first).StatusCode)

	third := browser(t, s, login(t, s, "lead", "second password", nil))
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "lead", Disabled: api.Set(true)})
	assert.Equal(t, 401, login(t, s, "lead", "second password", nil).StatusCode)
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "lead", Disabled: api.Set(false)})
	assert.Equal(t, 401, me(third))
}

func TestLockedOutOwnerGetsALinkOnTheHost(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	lost := browser(t, s, welcome(t, s, "owner", "forgotten one"))
	link, err := server.LoginLink(t.Context(), s.Config.DatabaseURL, s.PublicURL()+"/", "")
	require.NoError(t, err)
	code := linkCode(t, s, link)
	assert.JSONEq(t, `{"setup":false,"member":"owner"}`, send(t, s, "POST /auth/link", `{"code":"`+code+`"}`, nil).body)
	browser(t, s, send(t, s, "POST /auth/welcome", `{"code":"`+code+`","password":"remembered one"}`, nil))
	assert.Equal(t, 401, send(t, s, "GET /api/v1/member.me", "", lost).StatusCode)

	s.Member("second", api.KindHuman, api.MemberFields{Level: api.LevelOwner})
	_, err = server.LoginLink(t.Context(), s.Config.DatabaseURL, s.PublicURL(), "")
	assert.ErrorContains(t, err, "Name the person")
}

func TestCookieNeedsOurOwnOrigin(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.PublicURL = "https://board.example.com" })
	signedIn := welcome(t, s, "owner", "long enough")
	assert.True(t, signedIn.Cookies()[0].Secure)
	assert.NotEmpty(t, signedIn.Header.Get("Strict-Transport-Security"))
	page, port := header{"Cookie": browser(t, s, signedIn)["Cookie"]}, strings.TrimPrefix(s.URL(), "http://127.0.0.1")
	write := func(h header) int { return send(t, s, "POST /api/v1/chat.send", `{"text":"hello"}`, h).StatusCode }

	for _, origin := range []string{"", "null", "https://other.example.com", "http://board.example.com", "https://board.example.com:8443", "http://127.0.0.1:1"} {
		assert.Equal(t, 403, write(page.with("Origin", origin)), origin)
		assert.Equal(t, 403, dialStatus(t, s, page.with("Origin", origin)), origin)
		assert.Equal(t, 403, send(t, s, "POST /auth/logout", "", page.with("Origin", origin)).StatusCode, origin)
	}
	assert.Equal(t, 403, write(page.with("Origin", "http://rebound.example.com"+port).with("Host", "rebound.example.com"+port)))
	assert.Equal(t, 403, login(t, s, "owner", "long enough", header{"Origin": "https://other.example.com"}).StatusCode)
	assert.Empty(t, s.Events(api.EventMessage))

	for _, origin := range []string{"https://board.example.com", s.URL()} {
		assert.Equal(t, 200, write(page.with("Origin", origin)), origin)
		assert.Equal(t, 101, dialStatus(t, s, page.with("Origin", origin)), origin)
	}
	assert.Equal(t, 200, write(page.with("Origin", "http://localhost"+port).with("Host", "localhost"+port)))
	assert.Equal(t, 200, write(owner.with("Origin", "https://other.example.com")), "a token is no ambient credential")
}

// guess repeats a request until it is limited, and reports whether it ever was.
func guess(request func(i int) response) bool {
	for i := range 100 {
		if request(i).StatusCode == http.StatusTooManyRequests {
			return true
		}
	}
	return false
}

func TestGuessesAreLimitedByAddressAndByName(t *testing.T) {
	t.Parallel()
	from := func(i int) header { return header{"X-Forwarded-For": fmt.Sprint("192.0.2.", i)} }
	peek := func(s *st.Server, h header) response { return send(t, s, "POST /auth/link", `{"code":"x"}`, h) }

	direct := st.New(t)
	assert.True(t, guess(func(i int) response { return peek(direct, from(i)) }), "anyone can write that header")

	proxied := st.New(t, func(c *server.Config) { c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")} })
	assert.False(t, guess(func(i int) response { return peek(proxied, from(i)) }))
	assert.True(t, guess(func(i int) response {
		return peek(proxied, header{"X-Forwarded-For": fmt.Sprintf("192.0.2.%d, 2001:db8::%d", i, i)})
	}), "one subscriber's addresses count as one, whatever it puts before them")
	assert.True(t, guess(func(i int) response { return login(t, proxied, "owner", "a guess", from(i)) }))
	assert.Equal(t, 200, welcome(t, proxied, "owner", "long enough").StatusCode, "a link still works")
}

func TestLinksAndSessionsExpire(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	var clock testclock.Clock
	s := st.New(t, clock.Use)
	page := browser(t, s, welcome(t, s, "owner", "long enough"))
	code := linkCode(t, s, st.Do(t, s.Owner, api.MemberLoginLink, api.MemberLoginLinkInput{Member: "owner"}).URL)
	start := clock.Now()
	for _, c := range []struct {
		after         time.Duration
		link, session int
	}{{3*day - time.Hour, 200, 200}, {3*day + time.Hour, 404, 200}, {29 * day, 404, 200}, {31 * day, 404, 401}} {
		clock.Set(start.Add(c.after))
		assert.Equal(t, c.link, send(t, s, "POST /auth/link", `{"code":"`+code+`"}`, nil).StatusCode, c.after)
		assert.Equal(t, c.session, send(t, s, "GET /api/v1/member.me", "", page).StatusCode, c.after)
	}
	again := browser(t, s, login(t, s, "owner", "long enough", nil))
	assert.Equal(t, 200, send(t, s, "GET /api/v1/member.me", "", again).StatusCode)
}
