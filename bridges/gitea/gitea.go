// Package gitea is the forge for repositories in Gitea. Commits travel by git,
// as for a plain remote; pull requests, verdicts and statuses use Gitea's API.
package gitea

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// requestTimeout bounds one call, since the SDK's own client would wait forever.
const requestTimeout = 2 * time.Minute

// Config says which Gitea to use.
type Config struct {
	URL string
	// Token belongs to a bot account, and has the scopes write:repository,
	// write:issue and read:user.
	Token string
	// Dir holds the mirrors.
	Dir string
	// WebhookURL is the scheme and host by which Gitea reaches the tracker, if not those of its public URL.
	WebhookURL string
}

// Forge is one Gitea server. It implements forge.Host.
type Forge struct {
	url, origin, token string
	webhookURL         string
	mirrors            *hosting.Mirrors
	http               *http.Client

	mu      sync.Mutex
	account string
	// lastRuns has, by repository, the run of Actions that was seen last; see findRun. As a pointer it leaves a Forge comparable.
	lastRuns *sync.Map
}

var _ forge.Host = (*Forge)(nil)

// New checks the configuration. Gitea need not be up.
func New(config Config) (*Forge, error) {
	u, err := url.Parse(config.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("TEAMBOARD_GITEA_URL must look like https://git.example.com, without credentials")
	}
	token := strings.TrimSpace(config.Token)
	if token == "" {
		return nil, errors.New("set TEAMBOARD_GITEA_TOKEN to the token of a bot account in Gitea")
	}
	address := strings.TrimRight(config.URL, "/")
	return &Forge{
		url:        address,
		origin:     u.Scheme + "://" + u.Host,
		token:      token,
		webhookURL: strings.TrimRight(config.WebhookURL, "/"),
		lastRuns:   new(sync.Map),
		mirrors:    hosting.NewMirrors(address, config.Dir, git.Password{User: "teamboard", Secret: token}),
		http:       &http.Client{Timeout: requestTimeout, CheckRedirect: sameMethod},
	}, nil
}

// URL implements forge.Host.
func (f *Forge) URL() string { return f.url }

// Account implements forge.Host. It always asks Gitea, and so tests the token.
func (f *Forge) Account(ctx context.Context) (string, error) {
	user, _, err := f.client(ctx).GetMyUserInfo()
	if err != nil {
		return "", f.displayError(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.account = user.UserName
	return user.UserName, nil
}

func (f *Forge) knownAccount(ctx context.Context) (string, error) {
	f.mu.Lock()
	account := f.account
	f.mu.Unlock()
	if account != "" {
		return account, nil
	}
	return f.Account(ctx)
}

// Open implements forge.Forge.
func (f *Forge) Open(rawURL string) (forge.Repository, error) {
	mirror, address, err := f.mirrors.Open(rawURL)
	if err != nil {
		return nil, err
	}
	path, own := strings.CutPrefix(rawURL, f.url+"/")
	return &repository{Mirror: mirror, Forge: f, host: address.Host, owner: address.Owner, name: address.Name,
		underRepository: own && strings.Count(strings.Trim(path, "/"), "/") > 1}, nil
}

// Prune implements forge.Pruner.
func (f *Forge) Prune(urls []string, asOf time.Time) error { return f.mirrors.Prune(urls, asOf) }

type repository struct {
	hosting.Mirror
	*Forge
	host, owner, name string
	// underRepository says that the URL looks like that of a page, such as team/web/src/branch/main.
	underRepository bool
}

var (
	_ forge.Hosted     = (*repository)(nil)
	_ forge.Retargeter = (*repository)(nil)
)

func (r *repository) ID() string { return repositoryID(r.owner + "/" + r.name) }

func repositoryID(fullName string) string { return "gitea:" + strings.ToLower(fullName) }
