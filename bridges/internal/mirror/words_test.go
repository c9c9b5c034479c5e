package mirror

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestQuietHoursSpanMidnightInTheBoardsZone(t *testing.T) {
	s := &session{zone: time.FixedZone("east", 3*3600), bridge: api.Bridge{Quiet: &api.QuietHours{From: "23:00", To: "08:00"}}}
	for utcHour, quiet := range map[int]bool{19: false, 20: true, 0: true, 4: true, 5: false} {
		require.Equal(t, quiet, s.quiet(time.Date(2030, 1, 1, utcHour, 0, 0, 0, time.UTC)), utcHour)
	}
}
