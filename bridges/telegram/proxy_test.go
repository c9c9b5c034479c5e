package telegram_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/server/servertest"
)

const proxyPassword = "pass/word #1"

// gate is what both proxies share. Whatever they are asked for, they connect only to the double.
type gate struct {
	t             *testing.T
	asked, double string
	open          atomic.Bool
}

func (g *gate) admits(target, password string) bool {
	assert.Equal(g.t, g.asked, target, "only Telegram is reached through the proxy")
	return password == proxyPassword && g.open.Load()
}

func httpProxy(g *gate) (address string) {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: g.double})
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the bridge hangs up as it stops
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credentials := r.Header.Get("Proxy-Authorization")
		plain, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(credentials, "Basic "))
		if g.admits(r.Host, strings.TrimPrefix(string(plain), "board:")) {
			forward.ServeHTTP(w, r)
			return
		}
		http.Error(w, fmt.Sprintf("no entry for %s (%s)", plain, credentials), http.StatusProxyAuthRequired)
	}))
	g.t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func socksProxy(g *gate) (address string) {
	listener, err := new(net.ListenConfig).Listen(g.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(g.t, err)
	g.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go g.serveSOCKS(client)
		}
	}()
	return listener.Addr().String()
}

// serveSOCKS speaks RFC 1928 with the password of RFC 1929, for an IPv4 address.
func (g *gate) serveSOCKS(client net.Conn) {
	defer client.Close()
	var broken error
	read := func(n int) []byte {
		data := make([]byte, n)
		if broken == nil {
			_, broken = io.ReadFull(client, data)
		}
		return data
	}
	read(int(read(2)[1]))
	_, _ = client.Write([]byte{5, 2})
	read(int(read(2)[1]))
	password := string(read(int(read(1)[0])))
	_, _ = client.Write([]byte{1, 0})
	request := read(10)
	if broken != nil || !g.admits(fmt.Sprintf("%s:%d", net.IP(request[4:8]), int(request[8])<<8|int(request[9])), password) {
		_, _ = client.Write([]byte{5, 2, 0, 1, 0, 0, 0, 0, 0, 0})
		return
	}
	double, err := new(net.Dialer).DialContext(context.Background(), "tcp", g.double)
	if err != nil {
		return
	}
	_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	go func() {
		_, _ = io.Copy(double, client)
		_ = double.Close()
	}()
	_, _ = io.Copy(client, double)
}

func TestEverythingForTelegramGoesThroughItsProxy(t *testing.T) {
	for scheme, start := range map[string]func(*gate) string{"http": httpProxy, "socks5": socksProxy} {
		t.Run(scheme, func(t *testing.T) {
			w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
			direct := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s went round the proxy", r.URL) }))
			t.Cleanup(direct.Close)
			g := &gate{t: t, asked: direct.Listener.Addr().String(), double: strings.TrimPrefix(w.tg.URL, "http://")}
			config := w.config(group)
			config.BotURL, config.Proxy = direct.URL, &url.URL{Scheme: scheme, User: url.UserPassword("board", proxyPassword), Host: start(g)}
			done := make(chan error, 1)
			go func() { done <- telegram.Run(t.Context(), config) }()
			t.Cleanup(func() { assert.NoError(t, <-done) })

			shown := fmt.Sprint(w.warned(api.BridgeUnreachable).Warnings)
			g.open.Store(true)
			w.phone(guest).Send(w.phone(guest).Photo("a picture", "through"))
			require.Equal(t, []string{"a picture"}, w.contents(w.heard("through").Data.Attachments))
			servertest.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Text: "and back"})
			w.tg.Await("and back")
			for _, form := range []string{proxyPassword, config.Proxy.User.String(), base64.StdEncoding.EncodeToString([]byte("board:" + proxyPassword))} {
				require.NotContains(t, w.log.String()+shown, form)
			}
		})
	}
}
