// Package github is the forge for repositories on GitHub or on a GitHub Enterprise server. Commits
// travel by git, as for a plain remote; everything else uses version 2022-11-28 of the REST API.
package github

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// requestTimeout bounds one call, with its wait for a turn and the download of a log.
const requestTimeout = 2 * time.Minute

// Config says which GitHub to use.
type Config struct {
	// URL is an Enterprise server's address. It is empty for github.com.
	URL string
	// Token is a personal access token of a bot account.
	Token string
	// Dir holds the mirrors.
	Dir string
}

// host is one GitHub, as one account sees it.
type host struct {
	site
	token   string
	mirrors *hosting.Mirrors
	api     *sdk.Client
	account atomic.Pointer[string]
}

var (
	_ forge.Site   = (*host)(nil)
	_ forge.Pruner = (*host)(nil)
)

// New checks the configuration, and touches no network. The result is also a forge.Site and a forge.Pruner.
func New(config Config) (forge.Host, error) {
	site, err := parseSite(config.URL)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(config.Token)
	if token == "" {
		return nil, errors.New("set TEAMBOARD_GITHUB_TOKEN to the token of a bot account in GitHub")
	}
	h := &host{site: site, token: token, mirrors: hosting.NewMirrors(site.url, config.Dir, git.Password{User: "x-access-token", Secret: token})}
	h.api, err = sdk.NewClient(sdk.WithURLs(&site.apiURL, &site.apiURL), sdk.WithAuthToken(token), sdk.WithTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Account always asks GitHub, and so tests the token.
func (h *host) Account(ctx context.Context) (string, error) {
	user, _, err := h.api.Users.Get(ctx, "")
	if err != nil {
		return "", errors.New("github: " + hosting.Printable(err.Error(), h.token))
	}
	h.account.Store(new(user.GetLogin()))
	return user.GetLogin(), nil
}

func (h *host) Open(url string) (forge.Repository, error) {
	mirror, _, err := h.mirrors.Open(url)
	return mirror, err
}

func (h *host) Prune(urls []string, asOf time.Time) error { return h.mirrors.Prune(urls, asOf) }

func (h *host) Delivery(header http.Header, body []byte) (string, error) {
	if sdk.ValidateSignature(header.Get(sdk.SHA256SignatureHeader), body, []byte(hosting.WebhookSecret(h.token))) != nil {
		return "", hosting.ErrSignature
	}
	fullName, err := hosting.DeliveredRepository(body)
	return "github:" + strings.ToLower(fullName), err
}
