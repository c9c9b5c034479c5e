package doctor

import (
	"bytes"
	"context"
	"net/http"
	"net/netip"
	"slices"

	"uix.su/teamboard/internal/probe"
)

// forwarding judges X-Forwarded-For by its last entry, which is the one that the nearest proxy must have written.
func (e *exam) forwarding(got arrival) {
	peer, _ := netip.ParseAddrPort(got.Peer)
	proxy, last := peer.Addr().WithZone("").String(), ""
	if len(got.ForwardedFor) > 0 {
		last = got.ForwardedFor[len(got.ForwardedFor)-1]
	}
	const shared = ", so all visitors share one limit on sign-ins"
	const setIt = "Have the proxy add each client's address to X-Forwarded-For, and name the proxy in --trusted-proxy."
	switch _, notAddress := netip.ParseAddr(last); {
	case got.Peer == got.from:
		e.OK("requests reach the server directly, through no proxy")
	case last == decoy && got.Trusted:
		e.Fail("the trusted proxy at "+proxy+" passes on a client's own X-Forwarded-For, so anyone can claim any address", setIt)
	case last == decoy && got.tls == nil:
		e.Warn("requests arrive from "+proxy+" with no X-Forwarded-For added, as through a published port", "If that is a proxy, all visitors share one limit on sign-ins. "+setIt)
	case last == decoy || last == "":
		e.Fail("the proxy at "+proxy+" adds no X-Forwarded-For"+shared, setIt)
	case notAddress != nil:
		e.Fail("the proxy at "+proxy+" writes "+last+" in X-Forwarded-For"+shared, "Have it write the client's address alone, with no port.")
	case !got.Trusted:
		e.Fail("--trusted-proxy does not cover the proxy at "+proxy+shared, "Restart the server with --trusted-proxy "+proxy+".")
	default:
		e.OK("the proxy at %s is trusted, and names this client as %s", proxy, last)
	}
	if slices.ContainsFunc(e.TrustedProxies, func(network netip.Prefix) bool { return network.Bits() == 0 }) {
		e.Warn("--trusted-proxy covers every address, so anyone can claim any", "Name only the proxy's own address or network.")
	}
}

func (e *exam) trySocket(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return probe.Dial(ctx, caller, e.PublicURL, e.probeHeader())
}

// tryUpload has no token, so the server refuses it unread. It looks only for a proxy that refuses it first, as nginx does past 1 MiB.
func (e *exam) tryUpload(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, e.PublicURL+"/api/v1/files/-/doctor", bytes.NewReader(make([]byte, 4<<20)))
	if err != nil {
		return
	}
	request.Header.Set("Expect", "100-continue")
	if answer, err := caller.Do(request); err == nil {
		_ = answer.Body.Close()
		if answer.StatusCode == http.StatusRequestEntityTooLarge {
			e.Warn("the proxy refuses an upload of 4 MiB", "Raise its limit to --max-file-size. In nginx that is client_max_body_size.")
		}
	}
}
