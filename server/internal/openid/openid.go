// Package openid speaks to an OpenID Connect provider: the code flow, with PKCE and a nonce.
//
// It keeps nothing between calls. So a provider that was down, or has changed its keys, needs no
// restart, and a person hears that it is down before their browser is sent there.
package openid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Config names a provider, and the board as its client.
type Config struct {
	// Issuer is spelled exactly as the provider spells it.
	Issuer       string
	ClientID     string
	ClientSecret string
}

// Validate accepts no settings at all, or a whole set.
func (c Config) Validate() error {
	if c == (Config{}) {
		return nil
	}
	if c.Issuer == "" || c.ClientID == "" || c.ClientSecret == "" {
		return errors.New("single sign-on needs all of --oidc-issuer, --oidc-client-id and TEAMBOARD_OIDC_CLIENT_SECRET")
	}
	if issuer, ok := webURL(c.Issuer); !ok || issuer.User != nil || strings.ContainsAny(c.Issuer, "?#") {
		return errors.New("--oidc-issuer must be like https://id.example.com, with no password or query")
	}
	return nil
}

// Every error of a Provider is one of these, with a cause that is safe to log: it holds no code, token or secret.
var (
	ErrUnavailable = errors.New("the provider does not answer as it should")
	ErrRefused     = errors.New("the provider's answer does not sign anyone in")
)

const (
	timeout       = 10 * time.Second
	maxReplyBytes = 1 << 20
	// maxSubjectBytes is the protocol's own limit.
	maxSubjectBytes = 255
)

// Provider is the one place where people's accounts are.
type Provider struct {
	config      Config
	host        string
	redirectURL string
	client      *http.Client
}

// New checks the settings and calls nobody. It returns nil if there are none.
func New(config Config, redirectURL string) (*Provider, error) {
	if err := config.Validate(); err != nil || config.Issuer == "" {
		return nil, err
	}
	issuer, _ := webURL(config.Issuer)
	client := &http.Client{Transport: boundedReplies{}, Timeout: timeout}
	return &Provider{config: config, host: issuer.Host, redirectURL: redirectURL, client: client}, nil
}

// Host is what people know the provider by. It is empty where there is none.
func (p *Provider) Host() string {
	if p == nil {
		return ""
	}
	return p.host
}

// Issuer is that of the accounts which can sign in. It is empty where there is no provider.
func (p *Provider) Issuer() string {
	if p == nil {
		return ""
	}
	return p.config.Issuer
}

// Proof ties the provider's answer to one attempt.
type Proof struct{ State, Nonce, Verifier string }

// Account is whom the provider vouches for.
type Account struct{ Issuer, Subject, Label string }

// AuthURL returns the provider's page at which an attempt begins.
func (p *Provider) AuthURL(ctx context.Context, proof Proof) (string, error) {
	ctx, cancel := p.bound(ctx)
	defer cancel()
	_, flow, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return flow.AuthCodeURL(proof.State, oidc.Nonce(proof.Nonce), oauth2.S256ChallengeOption(proof.Verifier)), nil
}

// Redeem trades a code for the account that signed in. It keeps none of the provider's tokens.
func (p *Provider) Redeem(ctx context.Context, code string, proof Proof) (Account, error) {
	ctx, cancel := p.bound(ctx)
	defer cancel()
	provider, flow, err := p.discover(ctx)
	if err != nil {
		return Account{}, err
	}
	tokens, err := flow.Exchange(ctx, code, oauth2.VerifierOption(proof.Verifier))
	if err != nil {
		return Account{}, exchangeFailure(err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	// The library has no error of its own for keys that it could not read.
	if err != nil && strings.Contains(err.Error(), "fetching keys") {
		return Account{}, unavailable(err)
	} else if err != nil {
		return Account{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return p.account(token, proof)
}

// account makes the checks that the library leaves to its caller.
func (p *Provider) account(token *oidc.IDToken, proof Proof) (Account, error) {
	var claims struct {
		Party    string `json:"azp"`
		Username string `json:"preferred_username"`
		Email    string `json:"email"`
		Name     string `json:"name"`
	}
	var fault string
	switch err := token.Claims(&claims); {
	case err != nil:
		fault = "has claims of the wrong type"
	case token.Nonce != proof.Nonce:
		fault = "has another attempt's nonce"
	case claims.Party != p.config.ClientID && (claims.Party != "" || len(token.Audience) > 1):
		fault = "was issued to another client"
	case token.Subject == "" || len(token.Subject) > maxSubjectBytes || printable(token.Subject) != token.Subject:
		fault = "has no valid subject"
	default:
		return Account{Issuer: p.config.Issuer, Subject: token.Subject, Label: printable(cmp.Or(claims.Username, claims.Email, claims.Name))}, nil
	}
	return Account{}, fmt.Errorf("%w: the token %s", ErrRefused, fault)
}

// Check says whether the provider answers, and goes by the configured issuer.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.AuthURL(ctx, Proof{})
	return err
}

func (p *Provider) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(oidc.ClientContext(ctx, p.client), p.client.Timeout)
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, p.config.Issuer)
	if err != nil {
		return nil, nil, unavailable(err)
	}
	if _, ok := webURL(provider.Endpoint().AuthURL); !ok {
		return nil, nil, fmt.Errorf("%w: its authorization_endpoint is no web address", ErrUnavailable)
	}
	return provider, &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: p.redirectURL, Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}, nil
}

// unavailable cuts the cause short, since it may quote a whole page.
func unavailable(cause error) error { return fmt.Errorf("%w: %.400s", ErrUnavailable, cause.Error()) }

// exchangeFailure leaves out the provider's own words, which may repeat the code or the secret.
func exchangeFailure(err error) error {
	reply, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return unavailable(err)
	}
	kind := ErrRefused
	if reply.Response.StatusCode >= http.StatusInternalServerError {
		kind = ErrUnavailable
	}
	return fmt.Errorf("%w: the token endpoint answered %d, %s", kind, reply.Response.StatusCode, ErrorName(reply.ErrorCode))
}

var errorName = regexp.MustCompile(`^[a-z]+(_[a-z]+){1,4}$`)

// ErrorName lets one of the protocol's error names, such as invalid_grant, into a log, and nothing else.
func ErrorName(text string) string {
	if len(text) <= 50 && errorName.MatchString(text) {
		return text
	}
	return "unknown_error"
}

func webURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != ""
}

func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// boundedReplies is there because the libraries read a reply whole.
type boundedReplies struct{}

func (boundedReplies) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReplyBytes)
	}
	return resp, err
}
