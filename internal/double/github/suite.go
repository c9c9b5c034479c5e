package github

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
)

// Suite is a check suite. One of Actions is also a workflow run.
type Suite struct {
	// App and Name are the App and the Suite of its Checks.
	App, Name string
	// State is as a Check's, or "startup_failure". When empty it follows the check runs, and
	// is "queued" without any: GitHub keeps such a suite for ever for an app that ignores a commit.
	State string
	// Workflow is Name unless it is set, so two suites can be runs of one workflow. Event is "pull_request" unless it is set.
	Workflow, Event string
}

type suite struct {
	Suite
	repo      *Repo
	id, runID int64
	commit    string
	created   time.Time
}

// Suite adds or changes a commit's suite, and returns its id. Check adds the ones that it needs, so
// this is for a suite without check runs, or for a workflow that goes on while its next job waits for others.
func (r *Repo) Suite(commit string, given Suite) int64 {
	r.server.t.Helper()
	defer r.server.lock()()
	given.App = cmp.Or(given.App, Actions)
	s := r.suiteOf(commit, given.App, given.Name)
	s.Suite = given
	return s.id
}

func (r *Repo) suiteOf(ref, app, name string) *suite {
	r.server.t.Helper()
	commit := r.resolve(ref)
	require.NotEmpty(r.server.t, commit, "there is no commit %s", ref)
	for _, s := range r.suites {
		if s.commit == commit && s.App == app && s.Name == name {
			return s
		}
	}
	s := &suite{Suite: Suite{App: app, Name: name}, repo: r, id: r.server.newID(), runID: r.server.newID(), commit: commit, created: now()}
	r.suites = append(r.suites, s)
	return s
}

func listSuites(c *call) reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return noSuchCommit(c.params["ref"])
	}
	found := filter(c.repo.suites, func(s *suite) bool {
		named := func(check *Check) bool { return check.Name == c.query("check_name") }
		return s.commit == sha && c.matches("app_id", appID(s.App)) && (c.query("check_name") == "" || slices.ContainsFunc(s.latest(), named))
	})
	return ok(object{"total_count": len(found), "check_suites": page(c, found, (*suite).render)})
}

func listWorkflowRuns(c *call) reply {
	found := filter(c.repo.suites, func(s *suite) bool {
		return s.App == Actions && c.matches("head_sha", s.commit) && c.matches("check_suite_id", s.id) && c.matches("event", s.event()) &&
			(c.matches("status", s.state()) || c.matches("status", progress(s.state())["status"]))
	})
	slices.Reverse(found)
	return ok(object{"total_count": len(found), "workflow_runs": page(c, found, (*suite).renderRun)})
}

func (s *suite) latest() []*Check {
	return latestChecks(filter(s.repo.checks, func(c *Check) bool { return c.suite == s }))
}

func (s *suite) state() string {
	states := each(s.latest(), func(c *Check) string {
		if c.hiddenFor > 0 {
			return "queued"
		}
		return c.State
	})
	switch {
	case s.State != "":
		return s.State
	case len(filter(states, func(state string) bool { return state != "queued" })) == 0:
		return "queued"
	case len(filter(states, concluded)) < len(states):
		return "in_progress"
	}
	for _, worst := range []string{"action_required", "cancelled", "timed_out", "failure", "success", "neutral"} {
		if slices.Contains(states, worst) {
			return worst
		}
	}
	return "skipped"
}

func (s *suite) workflow() string { return cmp.Or(s.Workflow, s.Name, "CI") }
func (s *suite) event() string    { return cmp.Or(s.Event, "pull_request") }

func appID(slug string) int64 {
	if slug == Actions {
		return ActionsID
	}
	return int64(crc32.ChecksumIEEE([]byte(slug)))
}

func (r *Repo) renderApp(slug string) object {
	return identified("Integration", appID(slug)).with(object{
		"slug": slug, "name": slug, "description": nil, "owner": r.Person.render(), "permissions": object{"checks": "write"}, "events": []string{},
		"external_url": "https://ci.example.com", "html_url": r.server.URL + "/apps/" + slug, "created_at": r.created, "updated_at": r.created,
	})
}

// renderShared has the fields that a suite and its workflow run have in common.
func (s *suite) renderShared() object {
	head := s.repo.readCommit(s.commit)
	return progress(s.state()).with(object{
		"head_sha": s.commit, "head_branch": nil, "pull_requests": []object{}, "repository": s.repo.renderMinimal(),
		"created_at": s.created, "updated_at": s.created, "head_commit": head.renderSimple(),
	})
}

func (s *suite) render() object {
	self := s.repo.address("/check-suites/", s.id)
	return s.renderShared().with(identified("CheckSuite", s.id)).with(object{
		"url": self, "check_runs_url": self + "/check-runs", "before": nil, "after": s.commit, "app": s.repo.renderApp(s.App),
		"latest_check_runs_count": len(filter(s.latest(), func(c *Check) bool { return c.hiddenFor <= 0 })),
	})
}

func (s *suite) renderRun() object {
	r := s.repo
	self, workflowID := r.address("/actions/runs/", s.runID), crc32.ChecksumIEEE([]byte(s.workflow()))
	attempt := slices.Max(append(each(s.latest(), func(c *Check) int { return c.Attempt }), 1))
	run := s.renderShared().with(identified("WorkflowRun", s.runID)).with(object{
		"name": s.workflow(), "display_title": s.workflow(), "path": ".github/workflows/" + s.workflow() + ".yml", "event": s.event(),
		"run_number": slices.Index(r.suites, s) + 1, "run_attempt": attempt, "run_started_at": s.created, "head_repository": r.renderMinimal(),
		"check_suite_id": s.id, "check_suite_url": r.address("/check-suites/", s.id), "url": self, "html_url": r.page("/actions/runs/", s.runID),
		"workflow_id": workflowID, "workflow_url": r.address("/actions/workflows/", workflowID),
	})
	for _, name := range []string{"jobs", "logs", "artifacts", "cancel", "rerun"} {
		run[name+"_url"] = fmt.Sprint(self, "/", name)
	}
	return run
}
