package gitea_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/gitea"
	"uix.su/teamboard/server/forge"
)

// A later Gitea than the tests' own has the call that reruns a job. This one answers as both do to an account that is no owner.
func TestAJobIsFoundByItsRunsNumberAndRunAgain(t *testing.T) {
	const api = "/api/v1/repos/team/web/actions"
	reads, reruns := 0, 0
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+api+"/runs", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	mux.HandleFunc("GET "+api+"/runs/{id}", func(w http.ResponseWriter, r *http.Request) {
		reads++
		if number := map[string]int{"40": 1, "41": 2, "47": 3}[r.PathValue("id")]; number > 0 {
			_, _ = fmt.Fprintf(w, `{"id": %s, "run_number": %d, "head_sha": "c%[2]d"}`, r.PathValue("id"), number)
			return
		}
		http.NotFound(w, r)
	})
	mux.HandleFunc("GET "+api+"/runs/{id}/jobs", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"total_count": 2, "jobs": [{"id": 7, "run_id": %s, "html_url": "/actions/runs/1/jobs/0"},
			{"id": 9, "run_id": %[1]s, "html_url": "/actions/runs/3/jobs/0"}]}`, r.PathValue("id"))
	})
	mux.HandleFunc("POST "+api+"/runs/47/jobs/9/rerun", func(w http.ResponseWriter, _ *http.Request) {
		reruns++
		w.WriteHeader(http.StatusCreated)
	})
	mux.HandleFunc("POST "+api+"/runs/40/jobs/7/rerun", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "this workflow run is not done"}`, http.StatusBadRequest)
	})
	site := httptest.NewServer(mux)
	defer site.Close()
	host, err := gitea.New(gitea.Config{URL: site.URL, Token: "only-for-tests", Dir: t.TempDir()})
	require.NoError(t, err)
	repo, err := host.Open(site.URL + "/team/web.git")
	require.NoError(t, err)
	rerun := func(commit, page string) error {
		return repo.(forge.JobRerunner).RerunJob(t.Context(), commit, forge.Status{URL: site.URL + page})
	}

	require.NoError(t, rerun("c3", "/team/web/actions/runs/3/jobs/0"))
	reads = 0
	var refusal *forge.Refusal
	require.ErrorAs(t, rerun("c1", "/team/web/actions/runs/1/jobs/0"), &refusal)
	require.Equal(t, "this workflow run is not done", refusal.Reason)
	require.Less(t, reads, 8, "the search starts from the run that was seen last")
	require.ErrorIs(t, rerun("c1", "/team/web/actions/runs/3/jobs/0"), forge.ErrNoJob, "the run is another commit's")
	require.ErrorIs(t, rerun("c3", "/other/web/actions/runs/3/jobs/0"), forge.ErrNoJob)
	require.ErrorIs(t, rerun("c3", "/build/12"), forge.ErrNoJob)
	require.Equal(t, 1, reruns)
}
