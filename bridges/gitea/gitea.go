// Package gitea is the forge for repositories in Gitea. Commits travel by git,
// as for a plain remote; pull requests, verdicts and statuses use Gitea's API.
package gitea

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/internal/words"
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
}

// Forge is one Gitea server. It implements forge.Host.
type Forge struct {
	url, origin, token string
	git                *git.Forge
	http               *http.Client

	mu      sync.Mutex
	account string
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
	return &Forge{
		url:    strings.TrimRight(config.URL, "/"),
		origin: u.Scheme + "://" + u.Host,
		token:  token,
		git:    git.NewWithPassword(config.Dir, git.Password{User: "teamboard", Secret: token}),
		http:   &http.Client{Timeout: requestTimeout},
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

var fullName = regexp.MustCompile(`(?:^|/)(\w[\w.-]*)/([\w.-]+?)(?:\.git)?/?$`)

// Open implements forge.Forge. Only the owner and the name are taken from the
// URL, which is the runners' way to the repository. The tracker goes through
// the configured address, so that its token never travels anywhere else.
func (f *Forge) Open(rawURL string) (forge.Repository, error) {
	remote, err := git.ParseURL(rawURL)
	if err != nil {
		return nil, err
	}
	match := fullName.FindStringSubmatch(remote.Path)
	if remote.Host == "" || match == nil || strings.Trim(match[2], ".") == "" {
		return nil, words.Error("repo.clone_url", "url", f.url)
	}
	mirror, err := f.git.Open(f.cloneURL(match[1], match[2]))
	if err != nil {
		return nil, err
	}
	return &repository{Repository: mirror, Comparer: mirror.(forge.Comparer), Verifier: mirror.(forge.Verifier), Reverter: mirror.(forge.Reverter),
		Forge: f, host: remote.Host, owner: match[1], name: match[2]}, nil
}

// Prune implements forge.Pruner.
func (f *Forge) Prune(urls []string, asOf time.Time) error {
	var mirrored []string
	for _, rawURL := range urls {
		if remote, err := git.ParseURL(rawURL); err == nil {
			if match := fullName.FindStringSubmatch(remote.Path); match != nil {
				mirrored = append(mirrored, f.cloneURL(match[1], match[2]))
			}
		}
	}
	return f.git.Prune(mirrored, asOf)
}

func (f *Forge) cloneURL(owner, name string) string { return f.url + "/" + owner + "/" + name + ".git" }

type repository struct {
	forge.Repository
	forge.Comparer
	forge.Verifier
	forge.Reverter
	*Forge
	host, owner, name string
}

var (
	_ forge.Hosted     = (*repository)(nil)
	_ forge.Retargeter = (*repository)(nil)
)

func (r *repository) ID() string { return repositoryID(r.owner + "/" + r.name) }

func repositoryID(fullName string) string { return "gitea:" + strings.ToLower(fullName) }
