package main

import (
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzAFlagsValueIsRefusedOrUsable(f *testing.F) {
	for _, text := range []string{"1h30m", "0", "500MiB", "8EiB", "HTTPS://Board.example.com:8443/", "http://[2001:db8::1]", "192.0.2.1/24, 2001:db8::1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var wait time.Duration
		require.True(t, period(&wait, time.Second).Set(text) != nil || wait > 0)
		require.True(t, periodOrNone(&wait, time.Second).Set(text) != nil || wait > 0 || wait == -1)
		var size int64
		require.True(t, byteSize(&size, "").Set(text) != nil || size > 0)

		var public, again string
		if origin(&public).Set(text) == nil {
			require.NoError(t, origin(&again).Set(public))
			require.Equal(t, public, again)
			link, err := url.Parse(public + "/tasks/WEB-1")
			require.NoError(t, err)
			require.True(t, link.Path == "/tasks/WEB-1" && link.User == nil && link.Hostname() != "", "links would be %s", link)
		}

		var trusted []netip.Prefix
		if networks(&trusted).Set(text) == nil {
			for _, network := range trusted {
				require.True(t, network.IsValid() && network.Contains(network.Addr()) && network == network.Masked())
			}
		}
	})
}
