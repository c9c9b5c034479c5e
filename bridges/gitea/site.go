package gitea

import (
	"context"
	"net/url"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// askTimeout keeps a Gitea that hangs from holding up a repository that is elsewhere.
const askTimeout = 5 * time.Second

var _ forge.Site = (*Forge)(nil)

// Name implements forge.Site.
func (*Forge) Name() string { return "Gitea" }

// Advice implements forge.Site.
func (*Forge) Advice(cause error) forge.Finding {
	return found.Finding("token", words.New("finding.connection", "cause", cause))
}

// Serves implements forge.Site. Gitea may show people other addresses than the
// one that the tracker uses, and any of its repositories tells which.
func (f *Forge) Serves(ctx context.Context, rawURL string) bool {
	asked, ok := f.placeOf(rawURL)
	if !ok {
		return false
	}
	own, _ := f.placeOf(f.url + "/owner/name.git")
	if asked == own || asked == (place{host: own.host, ssh: true}) || strings.HasPrefix(rawURL, f.url+"/") {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	repos, _, _ := f.client(ctx).SearchRepos(sdk.SearchRepoOptions{ListOptions: sdk.ListOptions{PageSize: 1}})
	for _, repo := range repos {
		for _, shown := range []string{repo.CloneURL, repo.SSHURL} {
			if other, _ := f.placeOf(shown); asked == other {
				return true
			}
		}
	}
	return false
}

// place is what a repository's URL says besides its owner and name. The port is
// a web address's own: another one is another service, whereas SSH may be on any.
type place struct {
	host, port, folder string
	ssh                bool
}

func (f *Forge) placeOf(rawURL string) (place, bool) {
	address, err := f.mirrors.Address(rawURL)
	if err != nil {
		return place{}, false
	}
	p := place{host: strings.TrimPrefix(address.Host, "www."), folder: strings.ToLower(address.Folder)}
	if u, err := url.Parse(rawURL); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		p.ssh = true
	} else if u.Port() != "80" && u.Port() != "443" {
		p.port = u.Port()
	}
	return p, true
}
