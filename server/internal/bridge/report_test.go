package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestAReportFallsDueOnceADayInItsZone(t *testing.T) {
	var clock testclock.Clock
	at := func(moment string) {
		parsed, err := time.Parse(time.DateTime, "2040-"+moment+":00")
		require.NoError(t, err)
		clock.Set(parsed)
	}
	at("11-03 12:00")
	s := tb.New(t, clock.Use)
	bridge, write := s.Member("tg", api.KindBridge, api.MemberFields{}), api.BridgeWrite{Instance: "one"}
	due := func() string {
		held := st.Do(t, bridge, api.BridgeHoldLease, api.BridgeHoldInput{BridgeWrite: write, Service: "telegram"})
		if held.ReportDue == nil {
			return "never"
		}
		return held.ReportDue.UTC().Format("01-02 15:04")
	}
	set := func(when api.ReportTime) api.BridgeUpdateInput {
		return api.BridgeUpdateInput{Member: "tg", Report: api.Set(when)}
	}
	require.Equal(t, "never", due())
	st.Do(t, bridge, api.BridgePair, api.BridgePairInput{BridgeWrite: write, Room: api.BridgeRoom{ID: "1"}})
	for _, wrong := range []api.ReportTime{{At: "8"}, {At: "08:00", Timezone: "Mars/Base"}, {At: "08:00", Timezone: "Local"}} {
		st.Refused(t, api.CodeInvalid, s.Owner, api.BridgeUpdate, set(wrong))
	}

	// On 4 November the clocks of New York show 01:30 twice, at 05:30 and at 06:30 in UTC.
	night := api.ReportTime{At: "01:30", Timezone: "America/New_York"}
	require.Equal(t, &night, st.Do(t, s.Owner, api.BridgeUpdate, set(night)).Report)
	for _, step := range [][2]string{
		{"11-04 05:00", "never"}, {"11-04 05:31", "11-04 05:30"}, {"11-04 06:31", "11-04 05:30"},
		{"11-05 06:00", "11-04 05:30"}, {"11-09 06:31", "11-09 06:30"},
	} {
		at(step[0])
		st.Do(t, s.Owner, api.BridgeUpdate, set(night)) // saving the same settings loses no report
		require.Equal(t, step[1], due(), step[0])
	}

	st.Do(t, s.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "tg", Disconnect: true})
	require.Equal(t, "never", due())
	st.Do(t, bridge, api.BridgePair, api.BridgePairInput{BridgeWrite: write, Room: api.BridgeRoom{ID: "2"}})
	require.Equal(t, "never", due(), "a new room is owed nothing")
	require.Nil(t, st.Do(t, s.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "tg", Report: api.Clear[api.ReportTime]()}).Report)
	at("11-20 12:00")
	require.Equal(t, "never", due())
}
