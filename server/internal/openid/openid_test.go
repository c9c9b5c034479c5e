package openid

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/openidtest"
)

var proof = Proof{State: "state", Nonce: "nonce", Verifier: strings.Repeat("v", 43)}

// begin returns a provider, its client, and the page at which a person signs in.
func begin(t *testing.T) (*openidtest.Provider, *Provider, string) {
	t.Helper()
	double := openidtest.New(t)
	client, err := New(Config{double.URL, openidtest.ClientID, openidtest.ClientSecret}, "https://board.example.com/back")
	require.NoError(t, err)
	page, err := client.AuthURL(t.Context(), proof)
	require.NoError(t, err)
	return double, client, page
}

func TestOnlyATokenForThisAttemptAndClientCounts(t *testing.T) {
	t.Parallel()
	double, client, page := begin(t)
	type claims = openidtest.Claims
	both := []string{openidtest.ClientID, "other"}
	good := double.SignIn(page, "Ab", claims{"aud": both, "azp": openidtest.ClientID, "email": "ann\x00@example.com"})
	account, err := client.Redeem(t.Context(), good.Code, proof)
	require.NoError(t, err)
	assert.Equal(t, Account{Issuer: double.URL, Subject: "Ab", Label: "ann @example.com"}, account)

	refused := func(name string, answer openidtest.Answer, proof Proof) {
		_, err := client.Redeem(t.Context(), answer.Code, proof)
		require.ErrorIs(t, err, ErrRefused, name)
		for _, secret := range []string{answer.Code, answer.Token, proof.Verifier, openidtest.ClientSecret} {
			assert.NotContains(t, err.Error(), secret, name)
		}
	}
	for name, changed := range map[string]claims{
		"another audience":       {"aud": "other"},
		"another party":          {"azp": "other"},
		"two audiences":          {"aud": both},
		"another issuer":         {"iss": double.URL + "/"},
		"another nonce":          {"nonce": "other"},
		"no nonce":               {"nonce": nil},
		"expired":                {"exp": time.Now().Add(-time.Minute).Unix()},
		"no subject":             {"sub": ""},
		"a subject with a NUL":   {"sub": "A\x00b"},
		"a subject of any size":  {"sub": strings.Repeat("s", 256)},
		"a party that is a list": {"azp": both},
	} {
		refused(name, double.SignIn(page, "Ab", changed), proof)
	}
	refused("another verifier", good, Proof{Nonce: proof.Nonce, Verifier: strings.Repeat("w", 43)})
	double.Key = openidtest.NewKey(t)
	refused("an unknown key", double.SignIn(page, "Ab", nil), proof)
}

func TestABrokenProviderIsUnavailable(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"hangs":   openidtest.Hang,
		"fails":   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"rambles": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 2*maxReplyBytes)) },
	} {
		for _, endpoint := range []string{openidtest.Discovery, openidtest.Token, openidtest.Keys} {
			t.Run(name+endpoint, func(t *testing.T) {
				t.Parallel()
				double, client, page := begin(t)
				double.Break(endpoint, handler)
				if name == "hangs" {
					client.client.Timeout = 200 * time.Millisecond
				}
				_, err := client.Redeem(t.Context(), double.SignIn(page, "1", nil).Code, proof)
				require.ErrorIs(t, err, ErrUnavailable)
				assert.Less(t, len(err.Error()), 600)
			})
		}
	}
}

func TestSettings(t *testing.T) {
	t.Parallel()
	none, err := New(Config{}, "")
	require.NoError(t, err)
	assert.Empty(t, none.Host()+none.Issuer())
	for _, config := range []Config{
		{Issuer: "https://id.example.com"}, {ClientSecret: "secret"}, {"https://id.example.com", "board", ""},
		{"id.example.com", "board", "secret"}, {"https://ann:word@id.example.com", "board", "secret"}, {"https://id.example.com?a", "board", "secret"},
	} {
		assert.ErrorContains(t, config.Validate(), "--oidc-issuer", "%+v", config)
	}

	double, client, _ := begin(t)
	client.config.Issuer += "/"
	assert.ErrorContains(t, client.Check(t.Context()), `"`+double.URL+`"`, "the error gives the right spelling")
}
