package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestStatusSaysHowEachBridgeStands(t *testing.T) {
	s := board(t)
	require.NotContains(t, ok(t, "status"), "Chat bridges")
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{})
	hold := api.BridgeHoldInput{BridgeWrite: api.BridgeWrite{Instance: "a"}, Service: "telegram", LeaseSeconds: 600}
	servertest.Do(t, bridge, api.BridgeHoldLease, hold)
	require.Contains(t, ok(t, "status"), "Chat bridges (1)\ntg: It is running, and waits to be set up")
	servertest.Do(t, bridge, api.BridgePair, api.BridgePairInput{BridgeWrite: hold.BridgeWrite, Room: api.BridgeRoom{ID: "-1", Title: "Night"}})
	require.Contains(t, ok(t, "status"), "tg: It is connected to “Night”.")

	hold.Warnings = []api.BridgeWarning{{Code: api.BridgeTokenRefused, Detail: "401 Unauthorized"}, {Code: "newer", Text: "In its own words."}}
	servertest.Do(t, bridge, api.BridgeHoldLease, hold)
	require.Regexp(t, `tg: The chat service refuses .*TEAMBOARD_TELEGRAM_TOKEN.*\n  401 Unauthorized\ntg: In its own words`, ok(t, "status"))
	require.Contains(t, ok(t, "status", "--json"), api.BridgeTokenRefused)
	t.Setenv("LC_ALL", "ru_RU.UTF-8")
	require.Contains(t, ok(t, "status"), "tg: Сервис не принимает токен бота")
}
