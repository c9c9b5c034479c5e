package github

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The token goes to the API's address, so that must be on the host that was named.
func FuzzASitesAPIIsOnTheHostThatWasNamed(f *testing.F) {
	for _, raw := range []string{"https://API.github.com./", "http://git.example.com:8080/api/v3/", "https://acme.ghe.com", "https://[fd00::1]:443", "https://a@github.com"} {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		s, err := parseSite(raw)
		// A zone's escaped percent sign belongs to link-local addresses, at which no GitHub is served.
		if err != nil || raw == "" || strings.Contains(raw, "%") {
			return
		}
		named, err := url.Parse(raw)
		require.NoError(t, err)
		api, err := url.Parse(s.apiURL)
		require.NoError(t, err)
		if s.cloud {
			require.Equal(t, []string{"https", "api." + s.hostname}, []string{api.Scheme, api.Host})
			require.True(t, s.hostname == publicHost || strings.HasSuffix(s.hostname, ".ghe.com"), s.hostname)
			require.Contains(t, strings.ToLower(named.Hostname()), s.hostname)
		} else {
			require.Equal(t, []string{named.Scheme, named.Host, "/api/v3/"}, []string{api.Scheme, api.Host, api.Path})
		}
		again, err := parseSite(s.apiURL)
		require.NoError(t, err)
		require.Equal(t, s, again, "the API's address names another site")
	})
}
