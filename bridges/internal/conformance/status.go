package conformance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/forge"
)

// States reads a commit's statuses, by context.
func States(t testing.TB, hosted forge.Hosted, commit string) map[string]forge.State {
	t.Helper()
	states := map[string]forge.State{}
	for _, status := range must(hosted.Statuses(t.Context(), commit))(t) {
		require.NotContains(t, states, status.Context)
		states[status.Context] = status.State
	}
	return states
}

func statusesAreReadInFull(s *scene) {
	head := s.push("feature", files{"a": "a\n"})
	require.Empty(s, States(s, s.hosted, head))
	s.repo.SetDate(time.Now().Add(time.Hour))

	want := map[string]forge.State{"broken": forge.Failure, "mended": forge.Success, "slow": forge.Pending, forge.StatusContext: forge.Pending}
	s.repo.Status(head, "broken", "error")
	s.repo.Status(head, "mended", "failure")
	s.repo.Status(head, "slow", "pending")
	for i := range s.PageSize {
		want[fmt.Sprint("job-", i)] = forge.Success
		s.repo.Status(head, fmt.Sprint("job-", i), "success")
	}
	s.repo.Status(head, "mended", "success")
	own := forge.Status{Context: forge.StatusContext, State: forge.Pending, Description: "WEB-1 is in review", URL: "https://board.example.com/WEB-1"}
	require.NoError(s, s.hosted.SetStatus(s.Context(), head, own))
	require.Equal(s, want, States(s, s.hosted, head))
	require.Contains(s, must(s.hosted.Statuses(s.Context(), head))(s), own)
}
