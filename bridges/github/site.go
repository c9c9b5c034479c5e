package github

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

const publicHost = "github.com"

// site is where one GitHub is.
type site struct {
	url, apiURL string
	// hostname is lower case, and port is empty for the scheme's own.
	hostname, port string
	// cloud says that GitHub runs it, under the limits that it publishes.
	cloud bool
}

// parseSite also takes the address of the API, which is what other tools ask for.
func parseSite(raw string) (site, error) {
	u, err := url.Parse(cmp.Or(raw, "https://"+publicHost))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" ||
		strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/api/v3") != "" {
		return site{}, errors.New("TEAMBOARD_GITHUB_URL must look like https://github.example.com, without a path or credentials. Leave it out for github.com")
	}
	name := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	// github.com and the tenants of Enterprise Cloud have their API on a host of its own, and a server under a path.
	if bare := strings.TrimPrefix(strings.TrimPrefix(name, "www."), "api."); bare == publicHost || strings.HasSuffix(bare, ".ghe.com") {
		return site{url: "https://" + bare, apiURL: "https://api." + bare + "/", hostname: bare, cloud: true}, nil
	}
	origin := u.Scheme + "://" + u.Host
	return site{url: origin, apiURL: origin + "/api/v3/", hostname: name, port: unusualPort(u)}, nil
}

func unusualPort(u *url.URL) string {
	if port := u.Port(); u.Scheme == "http" && port != "80" || u.Scheme == "https" && port != "443" {
		return port
	}
	return ""
}

func (s site) URL() string { return s.url }

func (site) Name() string { return "GitHub" }

// Serves goes by the host alone, since a GitHub has all of its host's paths. A page's
// address is thus refused by Open, and does not become a plain remote.
func (s site) Serves(_ context.Context, rawURL string) bool {
	remote, err := git.ParseURL(rawURL)
	if err != nil {
		return false
	}
	// ssh.github.com is SSH on port 443, for networks that block port 22.
	if name := strings.TrimSuffix(remote.Host, "."); name != s.hostname && name != "www."+s.hostname && name != "ssh."+s.hostname {
		return false
	}
	// Another web port of the same machine is another service.
	u, err := url.Parse(rawURL)
	return err != nil || u.Scheme != "http" && u.Scheme != "https" || unusualPort(u) == s.port
}

func (s site) Advice(cause error) forge.Finding {
	if errors.Is(cause, forge.ErrRateLimited) {
		return found.Finding("rate_limit", words.New("github.rate_limited", "cause", cause))
	}
	return found.Finding("token", words.New("github.connection", "url", s.url, "cause", cause))
}
