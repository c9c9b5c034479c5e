package github_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/github"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

// world is a repository on the double that the bot has opened.
type world struct {
	*double.Repo
	t      *testing.T
	site   *double.Server
	front  *forgetest.Repo
	host   forge.Host
	hosted forge.Hosted
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, site: double.Start(t)}
	w.Repo = w.site.Repo(true)
	w.front = forgetest.OnGitHub(t, w.site, w.Repo)
	w.host, w.hosted = w.front.Open(w.front.Bot)
	return w
}

// propose opens a pull request for a new branch.
func (w *world) propose(branch string) forge.Pull {
	work := w.Work()
	work.Start("main")
	work.Commit(map[string]string{branch: "new\n"})
	work.Push(branch)
	pull, err := w.hosted.PutPull(w.t.Context(), forge.Pull{Branch: branch, BaseBranch: "main", Title: "Add a file"})
	require.NoError(w.t, err)
	return pull
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// offline makes a host whose requests go nowhere, and whose errors say where they would have gone.
func offline(t *testing.T, url string) forge.Host {
	host, err := github.New(github.Config{URL: url, Token: "s3cret", Dir: t.TempDir()})
	require.NoError(t, err)
	github.SetTransport(host, transport(func(*http.Request) (*http.Response, error) { return nil, errors.New("not sent") }))
	return host
}

func TestTheAPIIsFoundFromTheSitesAddress(t *testing.T) {
	for given, want := range map[string][2]string{
		"":                                    {"https://github.com", "https://api.github.com/user"},
		"http://www.GitHub.com/":              {"https://github.com", "https://api.github.com/user"},
		"https://api.github.com":              {"https://github.com", "https://api.github.com/user"},
		"https://acme.ghe.com":                {"https://acme.ghe.com", "https://api.acme.ghe.com/user"},
		"https://api.example.com/":            {"https://api.example.com", "https://api.example.com/api/v3/user"},
		"https://git.example.com:8443/api/v3": {"https://git.example.com:8443", "https://git.example.com:8443/api/v3/user"},
	} {
		host := offline(t, given)
		require.Equal(t, want[0], host.URL())
		_, err := host.Account(t.Context())
		require.ErrorContains(t, err, `"`+want[1]+`": not sent`)
	}
	for _, url := range []string{"example.com", "ssh://example.com", "https://bot:s3cret@example.com", "https://example.com/team/web", "https://example.com?s3cret"} {
		_, err := github.New(github.Config{URL: url, Token: "s3cret"})
		require.ErrorContains(t, err, "TEAMBOARD_GITHUB_URL", url)
		require.NotContains(t, err.Error(), "s3cret")
	}
	_, err := github.New(github.Config{Token: " \n"})
	require.ErrorContains(t, err, "TEAMBOARD_GITHUB_TOKEN")
}

func TestEverySpellingNamesOneRepository(t *testing.T) {
	host := offline(t, "")
	serves := func(url string) bool { return host.(forge.Site).Serves(t.Context(), url) }
	for _, url := range []string{
		"https://github.com/Team/web.js.git", "http://WWW.GitHub.com/team/web.js/", "https://github.com.:443/team/web.js", "git://github.com/team/web.js.git",
		"git@github.com:team/web.js.git", "org-1@github.com:/team/web.js", "ssh://git@github.com/team/web.js", "ssh://git@ssh.github.com:443/team/web.js.git",
	} {
		require.True(t, serves(url), url)
		repo, err := host.Open(url)
		require.NoError(t, err)
		require.Equal(t, "github:team/web.js", repo.ID())
	}
	for _, url := range []string{"https://github.com/team", "https://github.com/team/..", "https://github.com/team/web/tree/main"} {
		require.True(t, serves(url), url)
		_, err := host.Open(url)
		require.ErrorContains(t, err, "clone URL", url)
	}
	for _, url := range []string{
		"https://github.com.example.com/team/web", "https://notgithub.com/team/web", "https://gist.github.com/team/1", "https://github.com:8443/team/web",
		"git@example.com:github.com/web", "/srv/github.com/team/web", "ext::true",
	} {
		require.False(t, serves(url), url)
	}
}

func TestARenamedRepositoryIsFollowedAndReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pull := w.propose("a")
	w.front.Intercept.Store(new(forgetest.Interceptor(func(out http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(out, r, "/api/v3/user", http.StatusMovedPermanently)
	})))
	require.ErrorContains(t, w.hosted.ClosePull(t.Context(), pull.Number), "301", "a write does not become a read")

	host, err := github.New(github.Config{URL: w.site.URL, Token: w.Bot.Token, Dir: t.TempDir()})
	require.NoError(t, err)
	repo, err := host.Open(w.URL)
	require.NoError(t, err)
	w.Rename("site")
	require.NoError(t, repo.(forge.Hosted).ClosePull(t.Context(), pull.Number))
	require.Equal(t, "closed", w.Pull(pull.Number).State)
	require.Equal(t, "The repository has moved. Use "+w.URL, repo.Check(t.Context(), "").Missing[0].Text)
}
