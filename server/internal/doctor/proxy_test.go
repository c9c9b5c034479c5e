package doctor_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

// behind starts a server whose public URL is a proxy, and returns the way to change what that proxy does.
func behind(t *testing.T, trusted ...netip.Prefix) (s *st.Server, use func(http.Handler)) {
	var current atomic.Pointer[http.Handler]
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*current.Load()).ServeHTTP(w, r) }))
	t.Cleanup(proxy.Close)
	s = st.New(t, func(c *server.Config) { c.PublicURL, c.TrustedProxies = proxy.URL, trusted })
	return s, func(handler http.Handler) { current.Store(&handler) }
}

func forward(t *testing.T, to *st.Server, spoil func(*httputil.ProxyRequest)) http.Handler {
	upstream, err := url.Parse(to.URL())
	require.NoError(t, err)
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(upstream)
		r.SetXForwarded()
		if spoil != nil {
			spoil(r)
		}
	}}
}

func without(header string) func(*httputil.ProxyRequest) {
	return func(r *httputil.ProxyRequest) { r.Out.Header.Del(header) }
}

func passingOn(r *httputil.ProxyRequest) {
	r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
}

func TestWhatArrivesThroughATrustedProxy(t *testing.T) {
	t.Parallel()
	s, use := behind(t, netip.MustParsePrefix("127.0.0.1/32"))
	good := forward(t, s, nil)
	use(good)
	assert.NotContains(t, examine(t, s.Config, plain, "ok    the proxy at 127.0.0.1 is trusted", "ok    WebSocket"), "upload")

	other := st.New(t)
	other.Exec("update log_head set epoch = 'another'") // Test databases are copies of one.
	other.Restart()
	for want, proxy := range map[string]http.Handler{
		"FAIL  WebSocket": forward(t, s, without("Upgrade")),
		"FAIL  the Authorization header does not reach": forward(t, s, without("Authorization")),
		"FAIL  the proxy at 127.0.0.1 adds no":          forward(t, s, without("X-Forwarded-For")),
		"FAIL  the trusted proxy at 127.0.0.1 passes":   forward(t, s, passingOn),
		"FAIL  another board answers":                   forward(t, other, nil),
		"FAIL  the proxy at 127.0.0.1 writes 10.0.0.1:5": forward(t, s, func(r *httputil.ProxyRequest) {
			r.Out.Header.Set("X-Forwarded-For", "10.0.0.1:5")
		}),
		"warn  the proxy refuses an upload": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength > 1<<20 {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
			} else {
				good.ServeHTTP(w, r)
			}
		}),
	} {
		use(proxy)
		examine(t, s.Config, plain, want)
	}
	for why, proxy := range map[string]http.Handler{
		"no Team Board (404 Not Found)": http.NotFoundHandler(),
		"no Team Board (200 OK)":        http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }),
		"it redirects to /login, which": http.RedirectHandler("/login?state=secret", http.StatusFound),
	} {
		use(proxy)
		examine(t, s.Config, plain, "FAIL  "+s.Config.PublicURL+" does not lead", why, "The server itself answers at "+s.URL())
	}
}

func TestWhatArrivesThroughAProxyThatIsNotTrusted(t *testing.T) {
	t.Parallel()
	s, use := behind(t, netip.MustParsePrefix("10.0.0.0/8"))
	use(forward(t, s, nil))
	examine(t, s.Config, plain, "FAIL  --trusted-proxy does not cover the proxy at 127.0.0.1", "--trusted-proxy 127.0.0.1.")
	use(forward(t, s, passingOn))
	examine(t, s.Config, plain, "as through a published port")

	config, selfSigned := s.Config, httptest.NewTLSServer(forward(t, s, nil))
	defer selfSigned.Close()
	config.PublicURL = selfSigned.URL
	examine(t, config, plain, "FAIL  "+selfSigned.URL, "SSL_CERT_FILE")
	config.PublicURL = s.URL()
	examine(t, config, plain, "FAIL  the running server takes its address to be "+s.Config.PublicURL)
}
