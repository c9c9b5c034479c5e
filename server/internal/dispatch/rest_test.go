package dispatch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAnAgentRestsUntilTheResetTime(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct{ reset, rest time.Duration }{
		"ahead": {5 * time.Hour, 5 * time.Hour}, "passed": {-time.Hour, 20 * time.Minute}, "too far": {900 * day, 32 * day},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t, tb.BackingOff)
			coder := s.Agent("coder")
			assigned := api.TaskFields{Assignee: api.Set("coder")}
			key := s.Todo("WEB", "T", assigned).Key
			told, untold := s.Take(coder, key), s.Take(coder, s.Todo("WEB", "U", assigned).Key)
			end := api.RunEndInput{RunWrite: tb.In(told), EndReason: api.EndFailed, ResetAt: told.StartedAt.Add(c.reset)}
			_, err := api.RunEnd.Call(t.Context(), coder, end)
			require.Equal(t, api.CodeInvalid, api.CodeOf(err), "a reset time without an outage")
			end.Cause = api.CauseOutage
			st.Do(t, coder, api.RunEnd, end)
			st.Do(t, coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(untold), EndReason: api.EndFailed, Cause: api.CauseOutage})

			require.Empty(t, tb.Next(t, coder))
			until, err := time.Parse(time.RFC3339, s.Task(key).WaitingFor[0].Subject)
			require.NoError(t, err)
			require.WithinDuration(t, told.StartedAt.Add(c.rest), until, 5*time.Minute)

			for _, paused := range []bool{true, false} {
				st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Paused: api.Set(paused)}})
			}
			require.NotEmpty(t, tb.Next(t, coder), "resuming ends the rest")
		})
	}
}
