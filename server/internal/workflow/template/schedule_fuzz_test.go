package template_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/workflow/template"
)

func FuzzAScheduleAlwaysHasANextTime(f *testing.F) {
	f.Add("30 2 * * *", uint8(1), uint32(1_774_742_400)) // the night on which Berlin skips that time
	f.Add("0 0 29 2 *", uint8(2), uint32(4_000_000_000))
	f.Add("*/20 1-3 * oct sun", uint8(3), uint32(1_792_886_400))
	f.Add("@daily", uint8(4), uint32(1_325_160_000)) // Samoa left out the next day
	zones := []string{"UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"}
	f.Fuzz(func(t *testing.T, cron string, zone uint8, seconds uint32) {
		parsed, err := template.Parse(fmt.Sprintf("steps: [{id: a, title: A}]\nschedule: {project: WEB, timezone: %s, cron: %q}", zones[int(zone)%len(zones)], cron))
		if err != nil {
			return
		}
		after := time.Unix(int64(seconds), 0)
		next := parsed.Schedule.Next(after, time.UTC)
		require.True(t, next.After(after) && next.Before(after.AddDate(9, 0, 0)), "%v follows %v", next, after)
		require.True(t, parsed.Schedule.Next(next, time.UTC).After(next))
		// A server that looks again in the meantime must not pass it by.
		for _, meanwhile := range []time.Time{after.Add(next.Sub(after) / 2), next.Add(-time.Second)} {
			require.WithinDuration(t, next, parsed.Schedule.Next(meanwhile, time.UTC), 0, "from %v and from %v", after, meanwhile)
		}
	})
}
