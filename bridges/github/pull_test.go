package github_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server/forge"
)

// pass opens the repository and fetches it, as the tracker does before it reads pull requests.
func (w *world) pass() forge.Hosted {
	repo, err := w.host.Open(w.front.URL)
	require.NoError(w.t, err)
	_, err = repo.Fetch(w.t.Context())
	require.NoError(w.t, err)
	return repo.(forge.Hosted)
}

func TestWhatIsRememberedHidesNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, number := t.Context(), w.propose("a").Number
	verdicts := func() []forge.Verdict {
		hosted := w.pass()
		_, err := hosted.Pull(ctx, number)
		require.NoError(t, err)
		verdicts, err := hosted.Verdicts(ctx, number, nil)
		require.NoError(t, err)
		return verdicts
	}
	require.Empty(t, verdicts())
	review := w.Review(w.Person, number, double.Review{Event: "APPROVE"})
	require.Len(t, verdicts(), 1, "also within the second of the last change")
	w.Dismiss(number, review)
	w.Review(w.Person, number, double.Review{Body: "Not sent yet"})
	require.Empty(t, verdicts())

	w.front.SetDate(time.Now().Add(time.Hour))
	verdicts()
	before := len(w.Bot.Requests())
	verdicts()
	require.Len(t, w.Bot.Requests(), before+1, "only the list of pull requests is read")

	hosted := w.pass()
	for _, want := range []string{api.MROpen, api.MRMerged} {
		pull, err := hosted.Pull(ctx, number)
		require.NoError(t, err)
		if require.Equal(t, want, pull.State); want == api.MROpen {
			w.Merge(number, "squash")
		}
	}
}

func TestAForksPullRequestIsMarked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	guest := w.site.Account("guest")
	w.Admit(guest, double.Read)
	work := w.Fork(guest).Work()
	work.Start("main")
	work.Commit(map[string]string{"a": "a\n"})
	work.Push("teamboard/WEB-1")
	w.OpenPull(guest, "guest:teamboard/WEB-1", "main", "WEB-1")
	pulls, err := w.hosted.OpenPulls(t.Context())
	require.NoError(t, err)
	require.True(t, pulls[0].Fork)
}
