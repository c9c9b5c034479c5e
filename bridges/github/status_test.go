package github_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/conformance"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server/forge"
)

type states = map[string]forge.State

const later = "checks that may still start"

func (w *world) states(commit string) states { return conformance.States(w.t, w.hosted, commit) }

// settled returns a head whose checks have had all their time to appear.
func (w *world) settled() string {
	head := w.propose("a").Head
	w.front.SetDate(time.Now().Add(time.Hour))
	return head
}

func TestCheckRunsAreReadInFullWithTheLatestAttemptOfEach(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head, want := w.settled(), states{}
	check := func(context string, state forge.State, attempts ...double.Check) {
		for _, attempt := range attempts {
			w.Check(head, attempt)
		}
		want[context] = state
	}
	check("Windows / test (pull_request)", forge.Failure, double.Check{Suite: "Windows", Name: "test", State: "failure"})
	check("Linux / test (pull_request)", forge.Success, double.Check{Suite: "Linux", Name: "test", State: "failure"}, double.Check{Suite: "Linux", Name: "test", State: "success"})
	check("lint", forge.Pending, app("lint", "success"), app("lint", "queued"))
	check("scan", forge.Failure, double.Check{App: "one", Name: "scan", State: "failure"}, double.Check{App: "two", Name: "scan", State: "success"})
	w.Status(head, "build", "failure")
	check("build", forge.Failure, app("build", "success"))
	for outcome, state := range (states{
		"skipped": forge.Skipped, "neutral": forge.Skipped, "cancelled": forge.Failure, "timed_out": forge.Failure, "waiting": forge.Pending, "action_required": "action_required",
	}) {
		check("CI / "+outcome+" (pull_request)", state, double.Check{Name: outcome, State: outcome})
	}
	for i := len(w.Checks(head)); i < 100; i++ {
		check(fmt.Sprint("job-", i), forge.Success, app(fmt.Sprint("job-", i), "success"))
	}
	require.Equal(t, want, w.states(head))
	check("one more", forge.Success, app("one more", "success"))
	require.Equal(t, want, w.states(head))

	w.Bot.Forbid("checks/list-for-ref")
	_, err := w.hosted.Statuses(t.Context(), head)
	require.ErrorContains(t, err, "not accessible", "check runs that cannot be read are not taken for none")
}

func TestWhichRunOfAWorkflowCounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	head := w.settled()
	run := func(name, event, state string) forge.State {
		w.Suite(head, double.Suite{Name: name, Workflow: "CI", Event: event})
		w.Check(head, double.Check{Suite: name, Name: "test", State: state})
		return w.states(head)["CI / test (push)"]
	}
	require.Equal(t, forge.Failure, run("first", "push", "cancelled"))
	require.Equal(t, forge.Success, run("second", "push", "success"))
	require.Equal(t, forge.Success, run("third", "push", "skipped"))
	require.Equal(t, forge.Failure, run("fourth", "push", "failure"))
	require.Equal(t, forge.Failure, run("other event", "pull_request", "success"))
	run("nightly", "schedule", "failure")
	require.Equal(t, states{"CI / test (push)": forge.Failure, "CI / test (pull_request)": forge.Success}, w.states(head))

	// Where Actions cannot be read, the runs cannot be told apart.
	w.Bot.Forbid("actions/list-workflow-runs-for-repo")
	w.Check(head, double.Check{Suite: "fifth", Name: "test", State: "success"})
	require.Equal(t, states{"test": forge.Failure}, w.states(head))
}

func (w *world) openedAt(pull int64) time.Time {
	_, answer := w.Person.Call(http.MethodGet, fmt.Sprint("/repos/person/web/pulls/", pull), nil)
	return answer.Get("created_at").Time()
}

func TestAnEarlyGreenStatusIsNotAllOfCI(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pull := w.propose("a")
	head, opened := pull.Head, w.openedAt(pull.Number)
	w.front.SetDate(opened)
	require.Empty(t, w.states(head))
	w.Status(head, "licence", "success")
	require.Equal(t, states{"licence": forge.Success}, w.states(head))
	w.Suite(head, double.Suite{App: "silent"})
	require.Equal(t, forge.Pending, w.states(head)[later], "an app has a suite queued")
	w.front.SetDate(opened.Add(time.Hour))
	require.Equal(t, states{"licence": forge.Success}, w.states(head), "that app never reports")
	_, w.hosted = w.front.Open(w.front.Bot)
	require.Equal(t, states{"licence": forge.Success}, w.states(head), "a restart does not begin the wait again")

	w.Suite(head, double.Suite{Name: "CI", State: "in_progress"})
	build := w.Check(head, double.Check{Suite: "CI", Name: "build", State: "in_progress"})
	require.Equal(t, states{"licence": forge.Success, "CI / build (pull_request)": forge.Pending}, w.states(head))
	w.Finish(build, "success", "")
	require.Equal(t, forge.Pending, w.states(head)["CI (pull_request)"], "the job that needs build has no check run yet")
	w.Suite(head, double.Suite{Name: "CI"})
	require.NotContains(t, w.states(head), "CI (pull_request)")

	w.Protect("main", double.Protection{Checks: []string{"build", "e2e", forge.StatusContext}})
	w.Ruleset("main", double.Protection{Checks: []string{"audit"}})
	w.Suite(head, double.Suite{Name: "Queued"})
	w.Suite(head, double.Suite{Name: "Faulty", State: "failure"})
	w.Suite(head, double.Suite{Name: "CI", State: "failure"})
	w.front.SetDate(opened.Add(2 * time.Hour))
	require.Equal(t, states{
		"licence": forge.Success, "CI / build (pull_request)": forge.Success, "CI (pull_request)": forge.Failure,
		"e2e": forge.Pending, "audit": forge.Pending, "Queued (pull_request)": forge.Pending, "Faulty (pull_request)": forge.Failure,
	}, w.states(head))
}

// app is a check run that is no job of Actions.
func app(name, state string) double.Check {
	return double.Check{App: "other-ci", Name: name, State: state}
}
