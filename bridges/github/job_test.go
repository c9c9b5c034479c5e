package github_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server/forge"
)

func TestAJobIsRunAgainOnceItsWorkflowHasEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.settled()
	rerun := func(context string) error {
		return w.hosted.(forge.JobRerunner).RerunJob(t.Context(), head, forge.Status{Context: context})
	}
	w.Check(head, double.Check{Name: "test", State: "failure"})
	slow := w.Check(head, double.Check{Name: "slow", State: "in_progress"})
	w.Check(head, app("scan", "failure"))
	var refusal *forge.Refusal
	require.ErrorAs(t, rerun("CI / test (pull_request)"), &refusal)
	require.True(t, refusal.Transient)
	require.ErrorIs(t, rerun("scan"), forge.ErrNoJob)

	w.Finish(slow, "success", "")
	require.NoError(t, rerun("CI / test (pull_request)"))
	require.Equal(t, states{"CI / test (pull_request)": forge.Pending, "CI / slow (pull_request)": forge.Success, "scan": forge.Failure}, w.states(head))
}

func TestALogIsReadWithoutSendingTheTokenOrShowingItsLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.settled()
	read := func(context string) (string, error) {
		return w.hosted.(forge.JobReader).JobLog(t.Context(), head, forge.Status{Context: context}, 1000)
	}
	w.Check(head, double.Check{Name: "test", State: "failure", Log: "using " + w.Bot.Token + "\n"})
	w.Check(head, double.Check{Name: "old", State: "failure", LogExpired: true})
	w.Check(head, double.Check{App: "other-ci", Name: "scan", State: "failure", Summary: "2 findings", Text: "See a.go"})
	w.Check(head, app("mute", "failure"))
	for context, want := range map[string]string{"CI / test (pull_request)": "using [secret]\n", "scan": "2 findings\n\nSee a.go"} {
		log, err := read(context)
		require.NoError(t, err)
		require.Equal(t, want, log)
	}
	for _, context := range []string{"CI / old (pull_request)", "mute"} {
		_, err := read(context)
		require.ErrorIs(t, err, forge.ErrNoJob, context)
	}

	storage := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		panic(http.ErrAbortHandler)
	}))
	defer storage.Close()
	w.front.Intercept.Store(new(forgetest.Interceptor(func(out http.ResponseWriter, r *http.Request, github http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/logs") {
			http.Redirect(out, r, storage.URL+"/log?sig=s3cret", http.StatusFound)
		} else {
			github.ServeHTTP(out, r)
		}
	})))
	_, err := read("CI / test (pull_request)")
	require.ErrorContains(t, err, "the log at "+storage.Listener.Addr().String())
	require.NotContains(t, err.Error(), "s3cret")
}
