package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/testclock"
	"uix.su/teamboard/server/servertest"
)

func warnings(t *testing.T, reader api.Caller, member string) []api.BridgeWarning {
	t.Helper()
	for _, bridge := range servertest.Do(t, reader, api.BridgeList, api.BridgeListInput{}).Items {
		if bridge.Member == member {
			return bridge.Warnings
		}
	}
	t.Fatalf("there is no bridge %s", member)
	return nil
}

func TestABridgeThatHasDiedIsAnnouncedUntilItRunsOrIsRetired(t *testing.T) {
	t.Parallel()
	clock := &testclock.Clock{}
	s := servertest.New(t, clock.Use)
	start := func(name string, seconds int, code string) servertest.Member {
		member, in := s.Member(name, api.KindBridge, api.MemberFields{}), hold("a", seconds, false)
		in.Warnings = []api.BridgeWarning{{Code: code, Text: "its own words"}}
		servertest.Do(t, member, api.BridgeHoldLease, in)
		return member
	}
	start("alive", 600, "no_topics")
	start("refused", 0, api.BridgeTokenRefused)
	silent := start("silent", 20, api.BridgeUnreachable)

	clock.Advance(2 * time.Minute)
	s.Restart() // which looks at once
	s.WaitEvent(func(e api.Event) bool { return e.Type == api.EventBridgeUpdated && e.Actor == "" })
	for member, code := range map[string]string{"alive": "no_topics", "refused": api.BridgeTokenRefused, "silent": api.BridgeStopped} {
		require.Len(t, warnings(t, s.Owner, member), 1, member)
		require.Equal(t, code, warnings(t, s.Owner, member)[0].Code, member)
	}
	require.Contains(t, warnings(t, s.Owner, "silent")[0].Text, "disable the member silent")

	servertest.Do(t, silent, api.BridgeHoldLease, hold("b", 600, false))
	require.Empty(t, warnings(t, s.Owner, "silent"))
	servertest.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "refused", Disabled: api.Set(true)})
	require.Empty(t, warnings(t, s.Owner, "refused"))
}

func TestALostConnectionOutlastsARestartAndOnlyOwnersReadItsDetail(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bridge, in := s.Member("tg", api.KindBridge, api.MemberFields{}), hold("a", 0, false)
	in.Warnings = []api.BridgeWarning{{Code: "no_topics"}, {Code: api.BridgeTokenRefused, Detail: "401"}}
	servertest.Do(t, bridge, api.BridgeHoldLease, in)

	require.Equal(t, in.Warnings[1:], servertest.Do(t, bridge, api.BridgeHoldLease, hold("b", 600, false)).Bridge.Warnings)
	require.Equal(t, in.Warnings[1:], warnings(t, s.Owner, "tg"))
	require.Equal(t, []api.BridgeWarning{{Code: api.BridgeTokenRefused}}, warnings(t, s.Agent("coder"), "tg"))
	require.Empty(t, servertest.Do(t, bridge, api.BridgeHoldLease, hold("b", 600, true)).Bridge.Warnings)
}
