package git_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git"
)

func TestURLsThatGitReachesByItselfAreAccepted(t *testing.T) {
	for url, want := range map[string]git.Remote{
		"https://Git.example.com/team/web.git":    {Host: "git.example.com", Path: "/team/web.git"},
		"http://[::1]:3000/team/web":              {Host: "::1", Path: "/team/web"},
		"ssh://git@example.com:2222/team/web.git": {Host: "example.com", Path: "/team/web.git"},
		"git+ssh://git@example.com/team/web.git":  {Host: "example.com", Path: "/team/web.git"},
		"git://example.com/web":                   {Host: "example.com", Path: "/web"},
		"git@example.com:team/web.git":            {Host: "example.com", Path: "team/web.git"},
		"alias:web":                               {Host: "alias", Path: "web"},
		"/srv/git/мой проект/":                    {Path: "/srv/git/мой проект"},
		"file:///srv/git/web.git":                 {Path: "/srv/git/web.git"},
	} {
		got, err := git.ParseURL(url)
		require.NoError(t, err, url)
		require.Equal(t, want, got, url)
	}
}

func TestOptionsHelpersAndCredentialsAreRefused(t *testing.T) {
	for _, url := range []string{
		"", "--upload-pack=true", "-u", "ext::true", "fd::3", "ext::true ssh://example.com/x", "web", "../web", "~/web",
		"ssh://-oBatchMode=yes/x", "ssh://-o@example.com/x", "-o@example.com:x", "example.com:-x", "ftp://example.com/x",
		"file://example.com/x", "/srv/a\nb", "HTTPS://example.com/x", " https://example.com/x", "https://", "https://example.com/team/web#readme",
		"https://user:s3cret@example.com/x", "https://s3cret@example.com/x", "https://example.com/x?token=s3cret",
		"ssh://git:s3cret@example.com/x", "user:s3cret@example.com:x", "https://user:s3cret@exa mple.com/x",
	} {
		_, err := git.ParseURL(url)
		require.Error(t, err, url)
		require.NotContains(t, err.Error(), "s3cret")
	}
}
