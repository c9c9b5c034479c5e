// Package openidtest is an OpenID provider for tests, which can be made to misbehave as no real one will.
package openidtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The one client that the provider knows.
const (
	ClientID     = "board"
	ClientSecret = "client-secret-only-for-tests"
)

// Claims are those of an ID token.
type Claims = map[string]any

// Provider runs until its test ends. Its URL is its issuer.
type Provider struct {
	*httptest.Server
	// Key signs tokens. The provider goes on publishing the first one if a test replaces it.
	Key *ecdsa.PrivateKey

	t      testing.TB
	grants sync.Map // code -> grant
	broken atomic.Pointer[fault]
}

type grant struct{ challenge, redirect, token string }

type fault struct {
	path    string
	handler http.HandlerFunc
}

// The provider's endpoints.
const (
	Discovery = "/.well-known/openid-configuration"
	Token     = "/token"
	Keys      = "/keys"
)

// New starts a provider on loopback.
func New(t testing.TB) *Provider {
	p := &Provider{t: t, Key: NewKey(t)}
	published := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: p.Key.Public(), KeyID: "key", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256},
	}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch broken := p.broken.Load(); {
		case broken != nil && broken.path == r.URL.Path:
			broken.handler(w, r)
		case r.URL.Path == Token:
			p.redeem(w, r)
		default:
			published.ServeHTTP(w, r)
		}
	}))
	published.SetIssuer(p.URL)
	t.Cleanup(p.Close)
	return p
}

// NewKey makes a signing key.
func NewKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return key
}

// Break puts a handler in place of one endpoint, until Mend.
func (p *Provider) Break(path string, handler http.HandlerFunc) {
	p.broken.Store(&fault{path, handler})
}

// Mend undoes Break.
func (p *Provider) Mend() { p.broken.Store(nil) }

// Hang is an endpoint that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // A server sees its client leave only once the body is read.
	<-r.Context().Done()
}

// Answer is what the provider gives a browser, and the token that lies behind it.
type Answer struct{ State, Code, Token string }

// SignIn plays a person at the page to which they were sent. The claims replace those of a good token.
func (p *Provider) SignIn(page, subject string, claims Claims) Answer {
	p.t.Helper()
	address, err := url.Parse(page)
	require.NoError(p.t, err)
	query := address.Query()
	require.Equal(p.t, []string{ClientID, "code", "S256"}, []string{query.Get("client_id"), query.Get("response_type"), query.Get("code_challenge_method")})
	all := Claims{"iss": p.URL, "aud": ClientID, "sub": subject, "nonce": query.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	payload, err := json.Marshal(all)
	require.NoError(p.t, err)
	answer := Answer{State: query.Get("state"), Code: rand.Text(), Token: oidctest.SignIDToken(p.Key, "key", oidc.ES256, string(payload))}
	p.grants.Store(answer.Code, grant{query.Get("code_challenge"), query.Get("redirect_uri"), answer.Token})
	return answer
}

// redeem takes a code any number of times, so that a test sees the client's own guards.
// Its refusal repeats all that it was sent, as a careless provider's might.
func (p *Provider) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := r.BasicAuth()
	stored, _ := p.grants.Load(r.PostFormValue("code"))
	g, _ := stored.(grant)
	if id != ClientID || secret != ClientSecret || g.redirect != r.PostFormValue("redirect_uri") ||
		g.challenge != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(Claims{"error": "invalid_grant", "error_description": r.PostForm.Encode() + secret})
		return
	}
	_ = json.NewEncoder(w).Encode(Claims{"access_token": g.token, "token_type": "bearer", "id_token": g.token})
}
