package github

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStatusesArePaged(t *testing.T) {
	w := newWorld(t)
	require.Equal(t, "pending", w.get("/commits/task/1/status").Get("state").Str)
	w.Status(w.head, "job 0", "failure")
	for i := range 101 {
		w.Status(w.head, fmt.Sprint("job ", i), "success")
	}
	first, body := fetch(t, w.address("/commits/", w.head, "/status?per_page=500"), w.Bot.Token, "")
	require.Equal(t, `["success",101,100]`, body.Get("[state,total_count,statuses.#]").Raw)
	next := fmt.Sprint(w.server.API, "/repositories/", w.id, "/commits/", w.head, "/status?page=2&per_page=500")
	require.Contains(t, first.Header.Get("Link"), "<"+next+`>; rel="next"`)
	_, body = fetch(t, next, w.Bot.Token, "")
	require.Equal(t, `["job 100"]`, body.Get("statuses.#.context").Raw)
	require.Equal(t, `["success","failure"]`, w.get("/commits/"+w.head+"/statuses?per_page=100&page=2").Get("#.state").Raw)
}

func TestCheckRunsComeLateAndHaveAttempts(t *testing.T) {
	w := newWorld(t)
	list := func(query string) string {
		return w.get("/commits/" + w.head + "/check-runs" + query).Get("check_runs.#.conclusion").Raw
	}
	w.Configure(func(s *Settings) { s.CheckLag = 1 })
	w.Check(w.head, Check{Name: "test", State: "timed_out"})
	w.Check(w.head, Check{Name: "test", State: "success"})
	other := w.Check(w.head, Check{Name: "test", State: "neutral", App: "other-ci", Rerequestable: true})
	require.Equal(t, `[]`, list(""))
	require.Equal(t, `["neutral","success"]`, list(""))
	require.Equal(t, `["neutral","success","timed_out"]`, list("?filter=all"))

	w.ask(404, "GET", fmt.Sprint("/actions/jobs/", other), nil)
	w.ask(201, "POST", fmt.Sprint("/check-runs/", other, "/rerequest"), nil)
	require.Equal(t, 1, w.Checks(w.head)[2].Rerequested)
	require.Equal(t, "other-ci", w.get(fmt.Sprint("/check-runs/", other)).Get("app.slug").Str)
}

func TestAJobHasALogElsewhereAndRunsAgain(t *testing.T) {
	w := newWorld(t)
	job := fmt.Sprint("/actions/jobs/", w.Check(w.head, Check{Name: "test", State: "failure", Log: "FAIL\n"}))
	slow := w.Check(w.head, Check{Name: "lint", State: "in_progress"})

	redirect, _ := fetch(t, w.address(job, "/logs"), w.Bot.Token, "")
	require.Equal(t, http.StatusFound, redirect.StatusCode)
	refused, _ := fetch(t, redirect.Header.Get("Location"), w.Bot.Token, "")
	require.Equal(t, http.StatusForbidden, refused.StatusCode)
	_, log := fetch(t, redirect.Header.Get("Location"), "", "")
	require.Regexp(t, `^\x{feff}\S+Z FAIL\n$`, log.Raw)

	require.Contains(t, w.ask(403, "POST", job+"/rerun", nil).Raw, "already running")
	w.Finish(slow, "success", "")
	w.ask(201, "POST", job+"/rerun", nil)
	again := w.Checks(w.head)[2]
	require.Equal(t, `["test","queued",2]`, w.get(fmt.Sprint("/actions/jobs/", again.ID)).Get("[name,status,run_attempt]").Raw)
	w.Finish(again.ID, "success", "")
	require.Contains(t, w.ask(403, "POST", job+"/rerun", nil).Raw, "current attempt")
}

func TestSuitesAndWorkflowRunsFollowTheirJobs(t *testing.T) {
	w := newWorld(t)
	w.Suite(w.head, Suite{App: "idle-app"})
	w.Suite(w.head, Suite{Name: "Broken", State: "startup_failure"})
	w.Check(w.head, Check{Suite: "CI", Name: "lint", State: "success"})
	job := w.Check(w.head, Check{Suite: "CI", Name: "test", State: "queued"})
	require.Equal(t, `[["queued",0],["completed",0],["in_progress",2]]`,
		w.get("/commits/"+w.head+"/check-suites").Get("check_suites.#.[status,latest_check_runs_count]").Raw)
	w.Finish(job, "failure", "")
	require.Equal(t, `[["CI","failure"],["Broken","startup_failure"]]`, w.get("/actions/runs?head_sha="+w.head).Get("workflow_runs.#.[name,conclusion]").Raw)
}
