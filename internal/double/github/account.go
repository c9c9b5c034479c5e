package github

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Account is a user of GitHub, with a classic token that has the scope "repo".
type Account struct {
	Login, Token string

	server  *Server
	id      int64
	created time.Time
	revoked bool
	scopes  []string
	allowance
	faults []*Fault
}

// Account makes a user. A number is added to a login that is taken.
func (s *Server) Account(login string) *Account {
	defer s.lock()()
	if s.findAccount(login) != nil {
		login = fmt.Sprint(login, "-", len(s.accounts))
	}
	a := &Account{Login: login, Token: "ghp_" + (rand.Text() + rand.Text())[:36], server: s, id: s.newID(), created: now(), scopes: []string{"repo"}}
	s.accounts = append(s.accounts, a)
	return a
}

// Revoke makes the token worthless.
func (a *Account) Revoke() {
	defer a.server.lock()()
	a.revoked = true
}

// SetScopes sets what X-OAuth-Scopes says. With none the header is absent, as for a fine-grained token.
// Scopes forbid nothing here: a Fault does that.
func (a *Account) SetScopes(scopes ...string) {
	defer a.server.lock()()
	a.scopes = scopes
}

// Call makes a request as the account, to a path below the API's root. The body may be nil.
func (a *Account) Call(method, path string, body any) (status int, answer gjson.Result) {
	var sent []byte
	if body != nil {
		sent = a.server.encode(body)
	}
	request := httptest.NewRequest(method, a.server.API+path, bytes.NewReader(sent))
	request.Header = http.Header{"Authorization": {"Bearer " + a.Token}, "Content-Type": {"application/json"}, "User-Agent": {"person"}}
	recorder := httptest.NewRecorder()
	a.server.serveAPI(recorder, request)
	return recorder.Code, gjson.Parse(recorder.Body.String())
}

// act is how people work: through the API, so that its rules bind them too. The call must succeed.
func (r *Repo) act(a *Account, method, path string, body any) gjson.Result {
	r.server.t.Helper()
	status, answer := a.Call(method, fmt.Sprint("/repositories/", r.id, path), body)
	require.Less(r.server.t, status, 300, "%s %s as %s: %s", method, path, a.Login, answer)
	return answer
}

func (s *Server) findAccount(login string) *Account {
	for _, a := range s.accounts {
		if strings.EqualFold(a.Login, login) {
			return a
		}
	}
	return nil
}

// authenticate takes a token as a bearer's, or as either half of a basic pair.
func (s *Server) authenticate(request *http.Request) *Account {
	user, token, basic := request.BasicAuth()
	if scheme, rest, _ := strings.Cut(request.Header.Get("Authorization"), " "); !basic && (strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "token")) {
		token = rest
	}
	for _, a := range s.accounts {
		if !a.revoked && (a.Token == token || a.Token == user) {
			return a
		}
	}
	return nil
}

func getUser(c *call) reply {
	return ok(c.account.render().with(object{
		"user_view_type": "public", "name": nil, "company": nil, "blog": "", "location": nil, "email": nil, "hireable": nil, "bio": nil,
		"public_repos": 0, "public_gists": 0, "followers": 0, "following": 0, "created_at": c.account.created, "updated_at": c.account.created,
	}))
}

func (a *Account) render() object {
	if a == nil {
		return nil
	}
	address := a.server.API + "/users/" + a.Login
	user := identified("User", a.id).with(object{
		"login": a.Login, "type": "User", "site_admin": false, "gravatar_id": "", "url": address,
		"html_url": a.server.URL + "/" + a.Login, "avatar_url": fmt.Sprint(a.server.URL, "/avatars/u/", a.id),
	})
	for name := range strings.FieldsSeq("followers following gists starred subscriptions organizations repos events received_events") {
		user[name+"_url"] = address + "/" + name
	}
	return user
}

func (a *Account) email() string { return a.Login + "@users.noreply.example.com" }
