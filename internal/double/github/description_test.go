package github

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// witness collects the failures that would fail a test.
type witness struct {
	testing.TB
	failures []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func TestWhatBreaksTheDescriptionFailsTheTest(t *testing.T) {
	t.Parallel()
	call := func(method, path string, body any) func(*Repo) {
		return func(r *Repo) { r.Bot.Call(method, "/repos/person/web"+path, body) }
	}
	for name, c := range map[string]struct {
		do      func(*Repo)
		failure string
	}{
		"a missing field":      {call("POST", "/pulls", object{"head": "task"}), `The request .*"base" is missing`},
		"a misspelt field":     {call("PUT", "/pulls/1/merge", object{"head_sha": "abc"}), `The request .*no field "head_sha"`},
		"a wrong value":        {call("GET", "/pulls?state=merged", nil), `The request .*"state"`},
		"a misspelt parameter": {call("GET", "/pulls?limit=5", nil), `The request .*no parameter "limit"`},
		"an unknown path":      {call("GET", "/merge_requests", nil), `The request .*no such operation`},
		"a wrong reply": {func(r *Repo) {
			r.Check("main", Check{Name: "test", State: "green"})
			call("GET", "/commits/main/check-runs", nil)(r)
		}, `The reply .*conclusion`},
		"an undescribed status": {func(r *Repo) {
			r.Bot.Fail(Fault{Operation: "repos/get", Status: 409})
			call("GET", "", nil)(r)
		}, `The reply .*status is not supported`},
		"a wrong payload": {func(r *Repo) {
			call("POST", "/hooks", object{"config": object{"url": "https://board.example.com"}, "events": []string{"check_run"}})(r)
			r.Check("main", Check{Name: "test", State: "green"})
		}, `The webhook .*conclusion`},
	} {
		t.Run(name, func(t *testing.T) {
			w := &witness{TB: t}
			r := Start(w).Repo(true)
			r.Configure(func(s *Settings) { s.DropDeliveries = true })
			c.do(r)
			require.Len(t, w.failures, 1)
			require.Regexp(t, c.failure, w.failures[0])
		})
	}
}

func TestTheDescriptionWasCutForTheseRoutes(t *testing.T) {
	t.Parallel()
	const advice = "run scripts/cut-github-description.cjs"
	require.ElementsMatch(t, slices.Collect(maps.Keys(routes)), each(operations(), func(o operation) string { return o.Operation.OperationID }), advice)
	require.ElementsMatch(t, each(webhooks, func(name string) string { return "/" + name }), webhookDescription().Paths.InMatchingOrder(), advice)
}
