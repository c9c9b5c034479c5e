package callback

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

// Nothing is dialled here: the guard only judges addresses.
func TestGuardAllowsOnlyPublicAndListedAddresses(t *testing.T) {
	g := guard{netip.MustParsePrefix("10.1.0.0/16")}
	for _, address := range []string{"203.0.113.7", "2001:db8::1", "10.1.2.3", "::ffff:10.1.2.3"} {
		require.NoError(t, g.check(netip.MustParseAddr(address)), address)
	}
	for _, address := range []string{
		"127.0.0.1", "::1", "0.0.0.0", "::", "10.2.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"255.255.255.255", "fe80::1%eth0", "fd00::1", "::ffff:127.0.0.1", "::7f00:1", "64:ff9b::a00:1", "2002:a00:1::",
	} {
		require.Error(t, g.check(netip.MustParseAddr(address)), address)
	}
}
