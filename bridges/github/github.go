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
	"uix.su/teamboard/internal/words"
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
	limits  *limits
	// downloads has no token, and fetches what GitHub keeps on other hosts.
	downloads *http.Client
	account   atomic.Pointer[string]

	reviews *memory[reviewsRead]
	outlook *memory[outlook]
	rules   *memory[rulesRead]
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
	h := &host{
		site: site, token: token, mirrors: hosting.NewMirrors(site.url, config.Dir, git.Password{User: "x-access-token", Secret: token}),
		limits: newLimits(http.DefaultTransport, site.cloud), downloads: &http.Client{Timeout: requestTimeout},
		reviews: newMemory[reviewsRead](), outlook: newMemory[outlook](), rules: newMemory[rulesRead](),
	}
	// The library's own check of the limits misses a secondary one that comes without Retry-After, and goes by the local clock.
	h.api, err = sdk.NewClient(sdk.WithURLs(&site.apiURL, &site.apiURL), sdk.WithAuthToken(token), sdk.WithDisableRateLimitCheck(),
		sdk.WithHTTPClient(&http.Client{Transport: newCache(h.limits, cacheBytes), Timeout: requestTimeout, CheckRedirect: sameCall}))
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Account always asks GitHub, and so tests the token.
func (h *host) Account(ctx context.Context) (string, error) {
	user, _, err := h.api.Users.Get(ctx, "")
	if err != nil {
		return "", h.displayError(err)
	}
	h.account.Store(new(user.GetLogin()))
	return user.GetLogin(), nil
}

func (h *host) knownAccount(ctx context.Context) (string, error) {
	if account := h.account.Load(); account != nil {
		return *account, nil
	}
	return h.Account(ctx)
}

func (h *host) Open(url string) (forge.Repository, error) {
	mirror, address, err := h.mirrors.Open(url)
	if err != nil {
		return nil, err
	}
	// Otherwise the address of a page, such as team/web/tree/main, would name the repository tree/main.
	if address.Folder != "" {
		return nil, words.Error("repo.clone_url", "url", h.url)
	}
	return &repository{Mirror: mirror, host: h, given: url, owner: address.Owner, name: address.Name}, nil
}

func (h *host) Prune(urls []string, asOf time.Time) error { return h.mirrors.Prune(urls, asOf) }

type repository struct {
	hosting.Mirror
	*host
	given, owner, name string
	listed             listing
}

var _ interface {
	forge.Hosted
	forge.Retargeter
	forge.JobReader
	forge.JobRerunner
	forge.JobNamer
	forge.IssueTracker
} = (*repository)(nil)

func (r *repository) ID() string { return repositoryID(r.fullName()) }

func (r *repository) fullName() string { return r.owner + "/" + r.name }

func repositoryID(fullName string) string { return "github:" + strings.ToLower(fullName) }
