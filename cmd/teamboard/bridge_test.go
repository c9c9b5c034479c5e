package main

import (
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/double/mattermost"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

// apart returns a tracker, and the program as a bridge that runs apart from it.
func apart(t *testing.T, service string) (*servertest.Server, program) {
	tracker := servertest.New(t)
	token, err := tracker.BridgeToken(t.Context(), service)
	require.NoError(t, err)
	return tracker, newProgram(t, "TEAMBOARD_URL="+tracker.URL(), "TEAMBOARD_TOKEN="+token)
}

// awaitEvent waits for an event, from the log's start, that match accepts.
func awaitEvent(t *testing.T, owner *client.Client, match func(api.Event) bool) api.Event {
	t.Helper()
	socket, err := owner.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	defer time.AfterFunc(90*time.Second, func() { _ = socket.Close() }).Stop()
	events, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64(0))})
	require.NoError(t, err)
	for {
		event, err := events.Next(t.Context())
		if require.NoError(t, err); match(event) {
			return event
		}
	}
}

func awaitWarnings(t *testing.T, owner *client.Client, codes ...string) {
	t.Helper()
	awaitEvent(t, owner, func(e api.Event) bool {
		return e.Type == api.EventBridgeUpdated && slices.EqualFunc(servertest.Do(t, owner, api.BridgeList, api.BridgeListInput{}).Items[0].Warnings, codes,
			func(warning api.BridgeWarning, code string) bool { return warning.Code == code })
	})
}

func TestABridgeApartExitsOnARefusedTokenAndLeavesTheReason(t *testing.T) {
	t.Parallel()
	for service, start := range map[string]func(*testing.T) (address, token string){
		"telegram":   func(t *testing.T) (string, string) { return telegramtest.New(t, 1).URL, telegramtest.Token },
		"mattermost": func(t *testing.T) (string, string) { return mattermost.New(t).URL, mattermost.Token },
	} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			tracker, p := apart(t, service)
			address, token := start(t)
			variable, args := "TEAMBOARD_"+strings.ToUpper(service)+"_TOKEN", []string{"bridge", service, "--" + service + "-url", address}
			status := func() string { return p.with("TEAMBOARD_TOKEN="+servertest.OwnerToken).run(0, "status") }
			for range 2 { // as a supervisor starts it again
				said := p.with(variable+"=7000:hunter2").run(1, args...)
				require.Contains(t, said, "does not know the bot's token")
				shown := status()
				require.Contains(t, shown, service+": The chat service refuses the bot's token. Put a valid one in "+variable)
				require.NotContains(t, said+shown, "hunter2")
			}

			running, _ := p.with(variable + "=" + token).start(args...)
			awaitWarnings(t, client.New(tracker.URL(), servertest.OwnerToken))
			require.NotContains(t, status(), "refuses")
			terminate(t, running)
		})
	}
}

// tunnel is a Bot API that speaks HTTPS, and can be reached only by CONNECT through a proxy.
type tunnel struct {
	// api is the address that the bridge is given. Whoever goes there directly fails the test.
	api string
	// trust is the variable that makes a program accept the certificates.
	trust string
	proxy *url.URL
}

func newTunnel(t *testing.T, tg *telegramtest.Server, scheme string, user *url.Userinfo) *tunnel {
	serve := func(start func(http.Handler) *httptest.Server, handler http.HandlerFunc) *httptest.Server {
		server := start(handler)
		t.Cleanup(server.Close)
		return server
	}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: strings.TrimPrefix(tg.URL, "http://")})
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the bridge hangs up as it stops
	behind := serve(httptest.NewTLSServer, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Proxy-Authorization"), "the proxy's password is not Telegram's to see")
		forward.ServeHTTP(w, r)
	})
	direct := serve(httptest.NewTLSServer, func(http.ResponseWriter, *http.Request) { t.Error("a call went round the proxy") })
	certificate := filepath.Join(t.TempDir(), "trusted.pem")
	require.NoError(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: behind.Certificate().Raw}), 0o600))

	tn := &tunnel{api: direct.URL, trust: "SSL_CERT_FILE=" + certificate}
	start := map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer}[scheme]
	proxy := serve(start, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "CONNECT "+direct.Listener.Addr().String(), r.Method+" "+r.Host, "only Telegram is reached through the proxy")
		if r.Header.Get("Proxy-Authorization") != basic(user) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		splice(t, w, behind.Listener.Addr().String())
	})
	tn.proxy = &url.URL{Scheme: scheme, User: user, Host: proxy.Listener.Addr().String()}
	return tn
}

func basic(user *url.Userinfo) string {
	if password, set := user.Password(); set {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	}
	return ""
}

// splice grants a CONNECT, and passes bytes to and from address until either side hangs up.
func splice(t *testing.T, w http.ResponseWriter, address string) {
	far, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if !assert.NoError(t, err) {
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}()
	_, _ = io.Copy(far, near)
}

func TestAnHTTPSBotAPIIsReachedThroughAConnectProxy(t *testing.T) {
	t.Parallel()
	const password = "hunter2/ #@"
	for name, c := range map[string]struct {
		inServe bool
		scheme  string
		user    *url.Userinfo
	}{
		"apart":                        {false, "http", nil},
		"apart, with a password":       {false, "http", url.UserPassword("board", password)},
		"apart, with TLS to the proxy": {false, "https", url.UserPassword("board", password)},
		"in serve":                     {true, "http", nil},
		"in serve, with a password":    {true, "http", url.UserPassword("board", password)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tg := telegramtest.New(t, 1)
			tg.AddChat(models.Chat{ID: -1, Type: models.ChatTypeGroup})
			tn := newTunnel(t, tg, c.scheme, c.user)
			env, flags := []string{tn.trust, "TEAMBOARD_TELEGRAM_TOKEN=" + telegramtest.Token}, []string{"--telegram-url", tn.api, "--chat=-1"}
			if c.user == nil {
				flags = append(flags, "--telegram-proxy", tn.proxy.String())
			} else {
				env = append(env, "TEAMBOARD_TELEGRAM_PROXY="+tn.proxy.String())
			}
			var owner *client.Client
			if c.inServe {
				owner = newProgram(t, withOwner, "TEAMBOARD_DATABASE_URL="+pgtest.NewDatabase(t, nil)).with(env...).serve(flags...).owner
			} else {
				tracker, p := apart(t, "telegram")
				p.with(env...).start(append([]string{"bridge", "telegram"}, flags...)...)
				owner = client.New(tracker.URL(), servertest.OwnerToken)
			}

			tg.Write(-1, models.User{ID: 1, FirstName: "Guest"}, models.Message{Document: &models.Document{FileID: tg.AddFile([]byte("through")), FileName: "a.txt"}})
			files := awaitEvent(t, owner, func(e api.Event) bool { return e.Type == api.EventMessage }).Data.Attachments
			require.Len(t, files, 1)
			require.EqualValues(t, len("through"), files[0].Size)
			servertest.Do(t, owner, api.ChatSend, api.ChatSendInput{Text: "and back"})
			tg.Await("and back")
		})
	}
}

func TestAProxyThatRefusesTheTunnelShowsInTheStatus(t *testing.T) {
	t.Parallel()
	tn := newTunnel(t, telegramtest.New(t, 1), "http", url.UserPassword("board", "right"))
	tn.proxy.User = url.UserPassword("board", "hunter2")
	tracker, p := apart(t, "telegram")
	var log strings.Builder
	bridge := p.with(tn.trust, "TEAMBOARD_TELEGRAM_TOKEN="+telegramtest.Token, "TEAMBOARD_TELEGRAM_PROXY="+tn.proxy.String()).
		command("bridge", "telegram", "--telegram-url", tn.api)
	bridge.Stderr = &log
	require.NoError(t, bridge.Start())
	t.Cleanup(func() { _ = bridge.Process.Kill() })

	awaitWarnings(t, client.New(tracker.URL(), servertest.OwnerToken), api.BridgeUnreachable)
	status := p.with("TEAMBOARD_TOKEN="+servertest.OwnerToken).run(0, "status")
	terminate(t, bridge)
	require.Contains(t, status, "Proxy Authentication Required")
	for _, secret := range []string{"hunter2", strings.TrimPrefix(basic(tn.proxy.User), "Basic "), "double-secret-token"} {
		require.NotContains(t, status+log.String(), secret)
	}
}
