//go:build e2e

package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/gitea/giteatest"
)

// giteaPassword is that of every account which giteatest makes.
const giteaPassword = "only-for-tests-1"

func TestE2ESingleSignOnThroughGitea(t *testing.T) {
	front := new(giteaFront)
	public := httptest.NewUnstartedServer(front)
	issuer := "http://" + public.Listener.Addr().String()
	t.Setenv("GITEATEST_ROOT_URL", issuer)
	gitea, err := giteatest.Start()
	require.NoError(t, err)
	t.Cleanup(gitea.Stop)
	target, err := url.Parse(gitea.URL)
	require.NoError(t, err)

	address := "127.0.0.1:" + freePort(t)
	admin := gitea.Account(t, "apps", sdk.AccessTokenScopeAll)
	register := func(name string) *sdk.Oauth2 {
		app, _, err := admin.CreateOauth2(sdk.CreateOauth2Option{
			Name: name, ConfidentialClient: true, RedirectURIs: []string{"http://" + address + api.PageOIDCCallback}})
		require.NoError(t, err)
		return app
	}
	ours := register("Team Board")
	front.gitea, front.other = httputil.NewSingleHostReverseProxy(target), register("Another application")
	public.Start()
	t.Cleanup(public.Close)

	token, data, secretFile := rand.Text()+rand.Text(), dataDir(t), t.TempDir()+"/secret"
	require.NoError(t, os.WriteFile(secretFile, []byte(ours.ClientSecret+"\n"), 0o600))
	server := start(t, "", []string{"TEAMBOARD_OWNER_TOKEN=" + token, "TEAMBOARD_OIDC_CLIENT_SECRET_FILE=" + secretFile},
		built("teamboard"), "serve", "--listen", address, "--data", data, "--log-level", "debug",
		"--oidc-issuer", issuer, "--oidc-client-id", ours.ClientID)
	awaitReady(server, "http://"+address)

	browser := start(t, "../../../web", append(os.Environ(),
		"TEAMBOARD="+built("teamboard"), "TEAMBOARD_URL=http://"+address, "TEAMBOARD_TOKEN="+token, "TEAMBOARD_DATA="+data,
		"GITEA_URL="+issuer, "GITEA_PASSWORD="+giteaPassword, "OTHER_CLIENT_ID="+front.other.ClientID,
		"GITEA_ANN="+gitea.Account(t, "ann").Login, "GITEA_NAMESAKE="+gitea.Account(t, "namesake").Login), "npm", "run", "e2e:sso")
	<-browser.done
	require.NoError(t, browser.err)

	log := server.String()
	assert.Contains(t, log, "expected audience", "the board itself refuses the other client's token")
	assert.NotContains(t, log, ours.ClientSecret)
	assert.NotRegexp(t, `eyJ[\w-]+\.[\w-]+\.`, log, "a token")
	front.mu.Lock()
	defer front.mu.Unlock()
	require.NotEmpty(t, front.codes)
	for _, code := range front.codes {
		assert.NotContains(t, log, code)
	}
}

// giteaFront is Gitea's public address. Gitea would not give the board a token that is meant for
// another client, so after a person has gone to authorize that one, the front redeems the code in its name.
type giteaFront struct {
	gitea http.Handler
	other *sdk.Oauth2

	mu       sync.Mutex
	forOther bool
	codes    []string
}

func (f *giteaFront) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	switch r.URL.Path {
	case "/login/oauth/authorize":
		f.forOther = r.URL.Query().Get("client_id") == f.other.ClientID
	case "/login/oauth/access_token":
		f.codes = append(f.codes, r.PostFormValue("code"))
		form := r.PostForm.Encode()
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(form)), int64(len(form))
		if f.forOther {
			r.SetBasicAuth(f.other.ClientID, f.other.ClientSecret)
		}
	}
	f.mu.Unlock()
	f.gitea.ServeHTTP(w, r)
}
