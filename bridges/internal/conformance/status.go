package conformance

import (
	"fmt"
	"slices"
	"strings"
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

func failedJobHasALog(s *scene) {
	ctx, reader, rerunner := s.Context(), s.hosted.(forge.JobReader), s.hosted.(forge.JobRerunner)
	head := s.repo.FailJob("feature", strings.Repeat("an early line\n", 100)+"token "+s.repo.Bot.Token+"\nсумма: want 4\n")
	var job forge.Status
	await := func(state forge.State) {
		require.Eventually(s, func() bool {
			statuses, _ := s.hosted.Statuses(ctx, head)
			i := slices.IndexFunc(statuses, func(s forge.Status) bool { return s.Context == "CI / test (push)" && s.State == state })
			if i >= 0 {
				job = statuses[i]
			}
			return i >= 0
		}, patience, retry)
	}
	await(forge.Failure)
	require.Regexp(s, "^http://", job.URL)
	require.Equal(s, []string{"CI / test (pull_request)"}, s.hosted.(forge.JobNamer).Twins(job.Context))
	log := must(reader.JobLog(ctx, head, job, 200))(s)
	require.Regexp(s, `^(an early line\n)+token \[secret\]\nсумма: want 4\n$`, log)
	require.LessOrEqual(s, len(log), 200)

	s.repo.Status(head, "outside", "failure")
	outside := forge.Status{Context: "outside", State: forge.Failure, URL: "https://ci.example.com/outside"}
	_, err := reader.JobLog(ctx, head, outside, 200)
	require.ErrorIs(s, err, forge.ErrNoJob)
	require.ErrorIs(s, rerunner.RerunJob(ctx, head, outside), forge.ErrNoJob)
	if err := rerunner.RerunJob(ctx, head, job); s.Reruns {
		require.NoError(s, err)
		await(forge.Pending)
	} else {
		require.ErrorIs(s, err, forge.ErrNoJob)
	}
}
