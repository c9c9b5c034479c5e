package callback

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"uix.su/teamboard/internal/words"
)

// postTimeout is well inside a job's claim.
const postTimeout = 15 * time.Second

// special are the ranges that netip calls global and not private, yet are not the
// public internet, or embed an IPv4 address that may be private.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/96"), netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

// guard keeps callbacks on the public internet, and in the networks that it lists.
type guard []netip.Prefix

// client checks the address of each connection, after DNS, so a name cannot lead
// round the guard. For the same reason it uses no proxy and follows no redirect.
func (g guard) client() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.check(to.Addr())
	}}
	return &http.Client{
		Timeout:       postTimeout,
		Transport:     &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: 90 * time.Second, ForceAttemptHTTP2: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// checkURL refuses at once what can be judged without the network.
func (g guard) checkURL(raw string) error {
	address, err := url.Parse(raw)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return words.New("callback.scheme")
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		return g.check(ip)
	}
	return nil
}

func (g guard) check(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	holds := func(network netip.Prefix) bool { return network.Contains(ip) }
	if slices.ContainsFunc(g, holds) || (ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(special, holds)) {
		return nil
	}
	return words.New("callback.private", "address", ip)
}
