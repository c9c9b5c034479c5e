package doctor

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/probe"
)

// decoy is what the doctor claims in X-Forwarded-For, as any client could. It is an address kept for documentation, and is never dialled.
const decoy = "192.0.2.1"

// caller goes straight to the public URL, since an outgoing proxy would pass for the board's own. Like a runner, it follows no redirect.
var caller = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// arrival is what became of a probe.
type arrival struct {
	probe.Echo
	// from is the address and port that it left from.
	from string
	tls  *tls.ConnectionState
}

var errOlderServer = errors.New("an older Team Board answers there, which cannot tell what reaches it")

func (e *exam) publicURL(ctx context.Context) {
	if e.db == nil {
		e.Note("%s cannot be told from another board without the board's database", e.PublicURL)
		return
	}
	got, err := e.send(ctx, e.PublicURL)
	switch {
	case errors.Is(err, errOlderServer):
		e.Warn(e.PublicURL+": "+err.Error(), "Restart the server with this build, and run the doctor again.")
	case err != nil:
		e.unreached(ctx, err)
	case !got.Keyed:
		e.Fail("the Authorization header does not reach the server through "+e.PublicURL, "Have the proxy pass it on. Runners and the API cannot sign in without it.")
	case !got.Ours:
		e.Fail("another board answers at "+e.PublicURL, "Check --public-url, where its name leads, and the proxy's upstream.")
	default:
		e.running = true
		e.OK("%s leads to this board", e.PublicURL)
		e.judgeAddress(got)
		e.Section("Proxy")
		e.forwarding(got)
		e.Check("WebSocket", e.trySocket(ctx), "Have the proxy use HTTP/1.1 to the server, and pass on the Upgrade and Connection headers. Runners and live pages need it.")
		e.tryUpload(ctx)
	}
}

func (e *exam) probeHeader() http.Header {
	return http.Header{probe.Header: {"1"}, "Authorization": {"Bearer " + probe.Key(e.epoch)}, "X-Forwarded-For": {decoy}}
}

func (e *exam) send(ctx context.Context, address string) (got arrival, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { got.from = info.Conn.LocalAddr().String() }})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+probe.Path, nil)
	if err != nil {
		return got, err
	}
	request.Header = e.probeHeader()
	answer, err := caller.Do(request)
	if err != nil {
		return got, errors.Unwrap(err) // The rest repeats the address.
	}
	defer func() { _ = answer.Body.Close() }()
	var body struct {
		probe.Echo
		// Ours is nil in any other program's JSON.
		Ours *bool    `json:"ours"`
		Code api.Code `json:"code"`
	}
	_ = json.NewDecoder(io.LimitReader(answer.Body, 64<<10)).Decode(&body) // What is no JSON is no board.
	switch location := answer.Header.Get("Location"); {
	case location != "":
		location, _, _ = strings.Cut(location, "?")
		return got, fmt.Errorf("it redirects to %s, which runners do not follow", location)
	case body.Code == api.CodeUnauthenticated:
		return got, errOlderServer
	case answer.StatusCode != http.StatusOK || body.Ours == nil:
		return got, fmt.Errorf("what answers there is no Team Board (%s)", answer.Status)
	}
	got.Echo, got.tls = body.Echo, answer.TLS
	got.Ours = *body.Ours
	return got, nil
}

// unreached tells a broken way to the server from a server that is stopped.
func (e *exam) unreached(ctx context.Context, cause error) {
	what := e.PublicURL + " does not lead to this board: " + cause.Error()
	if _, refused := errors.AsType[*tls.CertificateVerificationError](cause); refused {
		e.Fail(what, "Give the proxy a valid certificate for that name. For your own authority, set SSL_CERT_FILE here and for every runner.")
		return
	}
	switch got, err := e.send(ctx, LocalURL(e.Listen)); {
	case err == nil && got.Ours:
		e.Fail(what, "The server itself answers at "+LocalURL(e.Listen)+". Check --public-url, where its name leads, the firewall, and the proxy's upstream.")
	case !e.running && got.from != "":
		_, port, _ := net.SplitHostPort(e.Listen)
		e.Fail("the server is not running, and another program holds its address, "+e.Listen,
			"Stop that program, or give the server another --listen. On Linux, `sudo ss -ltnp sport = :"+port+"` names it.")
	case !e.running:
		e.Warn("the server is not running, so "+e.PublicURL+" and its proxy were not checked", "Start it, and run the doctor again. If it does not stay up, its log says why.")
	default:
		e.Fail(what, "A server is using the database. Give the doctor its --public-url and --listen, and check the proxy's upstream.")
	}
}

// LocalURL reaches a listen address from its own host.
func LocalURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if address, _ := netip.ParseAddr(host); host == "" || address.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (e *exam) judgeAddress(got arrival) {
	if got.Version != e.Version {
		e.Warn(fmt.Sprintf("the server runs version %s, and this program is %s", got.Version, e.Version), "Restart the server if you have upgraded it.")
	}
	if !strings.EqualFold(got.PublicURL, e.PublicURL) {
		e.Fail("the running server takes its address to be "+got.PublicURL, "Restart it with --public-url "+e.PublicURL+". Its links are wrong, and browsers cannot sign in.")
	}
	address, _ := url.Parse(e.PublicURL) // It was just called.
	switch ip, _ := netip.ParseAddr(address.Hostname()); {
	case got.tls != nil:
		// Authorities give certificates for hours or for a year, and each is renewed well before its last tenth.
		if cert := got.tls.PeerCertificates[0]; time.Until(cert.NotAfter) < cert.NotAfter.Sub(cert.NotBefore)/10 {
			e.Warn("its certificate ends on "+cert.NotAfter.Local().Format(time.DateTime), "Renew it, and see why the proxy has not.")
		} else {
			e.OK("its certificate is valid until %s", cert.NotAfter.Local().Format(time.DateOnly))
		}
	case ip.IsLoopback() || address.Hostname() == "localhost":
		e.Note("only this machine can use that address; for others, set --listen and --public-url")
	default:
		e.Warn("it has no TLS, so tokens and passwords travel in the clear", "Unless the network is private, put a TLS proxy in front, and give --public-url with https.")
	}
}
