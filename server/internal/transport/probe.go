package transport

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/labstack/echo/v4"

	"uix.su/teamboard/internal/probe"
)

// answerProbe tells a doctor how its request arrived. It asks the database nothing.
func (t *Transport) answerProbe(c echo.Context) error {
	r := c.Request()
	key := bearer(r)
	seen := probe.Echo{Keyed: key != "", Ours: subtle.ConstantTimeCompare([]byte(key), []byte(probe.Key(t.pipeline.Feed.Position().Epoch))) == 1}
	if !seen.Ours {
		return c.JSON(http.StatusOK, seen)
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // A TCP peer always has both.
	seen.Version, seen.PublicURL, seen.Peer = t.pipeline.Settings.Version, t.publicURL.String(), r.RemoteAddr
	seen.Trusted = slices.ContainsFunc(t.cfg.TrustedProxies, func(network netip.Prefix) bool { return network.Contains(peer.Addr().Unmap().WithZone("")) })
	seen.ForwardedFor = strings.Fields(strings.ReplaceAll(strings.Join(r.Header.Values(echo.HeaderXForwardedFor), ","), ",", " "))
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return c.JSON(http.StatusOK, seen)
	}
	conn, err := websocket.Accept(c.Response(), r, nil)
	if err != nil {
		return nil // Accept has answered.
	}
	_ = wsjson.Write(r.Context(), conn, seen) // The doctor may have gone.
	_ = conn.Close(websocket.StatusNormalClosure, "")
	return nil
}
