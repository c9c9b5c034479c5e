package transport

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// contentPolicy lets a page load only what this server holds, and run no inline code.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
	"font-src 'self'; media-src 'self' blob:; connect-src 'self'; manifest-src 'self'; worker-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// securityHeaders go on every response. A handler may replace a value, but not change it in place.
func securityHeaders(secure bool) http.Header {
	header := http.Header{
		"Cache-Control":                {"no-store"},
		"Content-Security-Policy":      {contentPolicy},
		"Cross-Origin-Resource-Policy": {"same-origin"},
		"Referrer-Policy":              {"same-origin"},
		"X-Content-Type-Options":       {"nosniff"},
	}
	if secure {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	return header
}

// checkOrigin refuses what a page of another site makes a browser send. With
// required, a request that names no origin is refused too: the cookie alone
// does not show that the person meant it.
func (t *Transport) checkOrigin(req *http.Request, required bool) error {
	origin := req.Header.Get("Origin")
	if origin == "" && !required {
		return nil
	}
	if from, err := url.Parse(origin); err == nil && (sameOrigin(from, t.publicURL) || isOwnAddress(from, req)) {
		return nil
	}
	return words.Refuse(api.CodeForbidden, "request.origin", "url", t.publicURL)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

// isOwnAddress accepts a page that came from the very address that it calls,
// through a tunnel or a published port too. Only localhost and IP addresses
// count, since anyone can point a DNS name at this server.
func isOwnAddress(from *url.URL, req *http.Request) bool {
	_, notIP := netip.ParseAddr(from.Hostname())
	return from.Scheme == "http" && strings.EqualFold(from.Host, req.Host) && (notIP == nil || from.Hostname() == "localhost")
}

// addressExtractor believes X-Forwarded-For only as far back as it was written by the given proxies.
func addressExtractor(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		network := &net.IPNet{IP: proxy.Masked().Addr().AsSlice(), Mask: net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen())}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

// addressGroup names a client for rate limits. One IPv6 subscriber has a whole /64.
func addressGroup(c echo.Context) string {
	address, err := netip.ParseAddr(c.RealIP())
	if err != nil || address.Unmap().Is4() {
		return c.RealIP()
	}
	return netip.PrefixFrom(address.WithZone(""), 64).Masked().String()
}
