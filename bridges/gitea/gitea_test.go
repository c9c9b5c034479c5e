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
