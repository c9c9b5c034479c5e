package gitea_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/gitea"
)

func connect(t *testing.T, url, token string) *gitea.Forge {
	f, err := gitea.New(gitea.Config{URL: url, Token: token, Dir: t.TempDir()})
	require.NoError(t, err)
	return f
}

func TestEverySpellingNamesOneRepository(t *testing.T) {
	f := connect(t, "https://example.com/git/", "s3cret")
	for _, url := range []string{"https://example.com/git/Team/web.js.git", "https://example.com/git/team/web.js/", "git@example.com:team/web.js.git"} {
		repo, err := f.Open(url)
		require.NoError(t, err)
		require.Equal(t, "gitea:team/web.js", repo.ID())
	}
	for _, url := range []string{"/srv/team/web.git", "https://example.com/web", "https://example.com/team/..", "ext::true"} {
		_, err := f.Open(url)
		require.Error(t, err, url)
	}
}

func TestErrorsLeaveOutTheToken(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer echo.Close()
	_, err := connect(t, echo.URL, "s3cret").Account(t.Context())
	require.ErrorContains(t, err, "bad token ***")

	_, err = gitea.New(gitea.Config{URL: "https://bot:s3cret@example.com", Token: "s3cret"})
	require.ErrorContains(t, err, "without credentials")
	require.NotContains(t, err.Error(), "s3cret")
}

func TestAURLIsRecognisedByHostAndPath(t *testing.T) {
	inside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"data": [{"clone_url": "https://example.com/git/a/b.git", "ssh_url": "ssh://git@ssh.example.com:2222/a/b.git"}]}`))
	}))
	defer inside.Close()
	f := connect(t, inside.URL, "s3cret")
	for url, served := range map[string]bool{
		inside.URL + "/team/web.git":                  true,
		"git@127.0.0.1:team/web.git":                  true,
		"ssh://git@127.0.0.1:2222/team/web":           true,
		"https://example.com/git/team/web.git":        true,
		"http://WWW.Example.com/git/Team/web/":        true,
		"https://example.com:443/git/team/web":        true,
		"git@ssh.example.com:team/web.git":            true,
		"ssh://gitea@ssh.example.com:22/team/web.git": true,
		"http://127.0.0.1/team/web.git":               false,
		"http://127.0.0.1:1/team/web.git":             false,
		"ssh://git@127.0.0.1/srv/team/web.git":        false,
		"https://example.com/team/web.git":            false,
		"https://example.com:8443/git/team/web.git":   false,
		"https://example.com.example.org/git/a/b":     false,
		"/srv/team/web.git":                           false,
	} {
		require.Equal(t, served, f.Serves(t.Context(), url), url)
	}
}

func TestAnErrorWithoutAMessageStillSaysSomething(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": ""}`, http.StatusInternalServerError)
	}))
	t.Cleanup(server.Close)
	_, err := connect(t, server.URL, "s3cret").Account(t.Context())
	require.ErrorContains(t, err, "gave no reason")
}

func TestAPageIsNotTakenForARepositoryThatIsHidden(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/user" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(`{"login": "bot"}`))
	}))
	defer site.Close()
	for path, advice := range map[string]string{"/team/web/": "collaborator", "/team/web/pulls": "clone URL", "/team/web/src/branch/main": "clone URL"} {
		repo, err := connect(t, site.URL, "s3cret").Open(site.URL + path)
		require.NoError(t, err)
		require.Contains(t, repo.Check(t.Context(), "").Missing[0].Text, advice)
	}
}
