package repository

import (
	"context"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// site describes the connected host of one kind.
func (r *Forges) site(kind string) forge.Site {
	host := r.Host(kind)
	if site, ok := host.(forge.Site); ok {
		return site
	}
	return plainSite{kind: kind, url: host.URL()}
}

// plainSite stands in for a forge.Host that does not describe itself.
type plainSite struct{ kind, url string }

func (s plainSite) Name() string { return s.kind }

func (s plainSite) Serves(_ context.Context, url string) bool {
	return strings.HasPrefix(url, s.url+"/")
}

func (plainSite) Advice(cause error) forge.Finding { return finding("token", words.Of(cause)) }
