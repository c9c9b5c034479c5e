//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/mockmodel"
)

const hostName = "board.test"

// caddyfile runs the shipped configuration on loopback, with a certificate of its own making.
const caddyfile = `{
	admin off
	auto_https disable_redirects
	local_certs
	skip_install_trust
	default_bind 127.0.0.1
	storage file_system %s
}
import %s
`

func TestE2EMainPathBehindTLSProxy(t *testing.T) {
	port, dir := freePort(t), t.TempDir()
	public := hostName + ":" + port
	server, address := serve(t, nil, "--public-url", "https://"+public, "--trusted-proxy", "127.0.0.1/32")
	shipped, err := filepath.Abs("../../../deploy/caddy/Caddyfile")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+"/Caddyfile", fmt.Appendf(nil, caddyfile, dir, shipped), 0o600))
	start(t, dir, []string{"TEAMBOARD_PUBLIC_URL=https://" + public, "TEAMBOARD_UPSTREAM=" + address},
		mockmodel.Cache()+"/caddy/bin/caddy", "run").printed("certificate obtained successfully")

	walkMainPath(t, server,
		[]string{"--host-resolver-rules=MAP " + hostName + " 127.0.0.1", "--ignore-certificate-errors"},
		[]string{"HTTPS_PROXY=" + tunnel(t, public, "127.0.0.1:"+port), "SSL_CERT_FILE=" + dir + "/pki/authorities/local/root.crt"})
}

// tunnel stands in for DNS: it is an HTTP proxy that connects one name to one address, and nothing else.
func tunnel(t *testing.T, name, address string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != name {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		far, err := net.Dial("tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		pipe := func(to, from net.Conn) {
			_, _ = io.Copy(to, from)
			_ = to.Close()
		}
		go pipe(far, near)
		pipe(near, far)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
