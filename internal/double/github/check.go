package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
)

// Actions is the slug of the app whose check runs are jobs, and ActionsID is its id on github.com.
const (
	Actions   = "github-actions"
	ActionsID = 15368
)

// Check is a check run. One of Actions is also a job with the same id, and its suite is a workflow run.
type Check struct {
	Name string
	// State is "queued", "in_progress" or "waiting", or else a conclusion: "success", "failure",
	// "neutral", "skipped", "cancelled", "timed_out" or "action_required".
	State string
	// App is a slug. It is Actions when empty.
	App string
	// Suite tells apart the suites of one app on one commit. It is the Name of a Suite.
	Suite string
	// Title, Summary and Text are the check run's output.
	Title, Summary, Text string
	// Log is what a job has printed, without time stamps. LogExpired has its download answer 410.
	Log        string
	LogExpired bool
	// Rerequestable lets a token ask another app to run it again. GitHub allows that only to the app itself.
	Rerequestable bool

	// The double sets the rest. Attempt counts from 1.
	ID                   int64
	Attempt, Rerequested int

	suite              *suite
	started, completed time.Time
	hiddenFor          int
}

// Check adds a check run to a commit, and returns its id. With the app, suite and name of an earlier one it is that one's next attempt.
func (r *Repo) Check(commit string, check Check) int64 {
	r.server.t.Helper()
	defer r.server.lock()()
	check.App = cmp.Or(check.App, Actions)
	check.suite = r.suiteOf(commit, check.App, check.Suite)
	return r.addCheck(check).ID
}

// Finish sets the state and the log of a check run.
func (r *Repo) Finish(id int64, state, log string) {
	r.server.t.Helper()
	defer r.server.lock()()
	check := r.findCheck(id)
	require.NotNil(r.server.t, check, "there is no check run %d", id)
	check.State, check.Log = state, log
	r.settle(check)
}

// Checks lists every attempt of every check run on a commit, oldest first.
func (r *Repo) Checks(commit string) []Check {
	defer r.server.lock()()
	return each(r.checksOn(commit), func(c *Check) Check { return *c })
}

// RevealChecks ends the Settings.CheckLag of the check runs that are still hidden.
func (r *Repo) RevealChecks() {
	defer r.server.lock()()
	for _, check := range r.checks {
		check.hiddenFor = 0
	}
}

func (r *Repo) addCheck(check Check) *Check {
	check.ID, check.started, check.hiddenFor = r.server.newID(), now(), r.settings.CheckLag
	check.Attempt = 1 + len(filter(r.checks, check.sameJob))
	r.checks = append(r.checks, &check)
	r.settle(&check)
	return &check
}

// settle follows a change of state. GitHub has no event for the start of a check run.
func (r *Repo) settle(check *Check) {
	action := "created"
	if check.completed = (time.Time{}); concluded(check.State) {
		check.completed, action = now(), "completed"
	}
	r.announce(r.Person, "check_run", action, func() object {
		suite := identified("CheckSuite", check.suite.id).with(object{"head_sha": check.suite.commit})
		return object{"check_run": r.renderCheck(check).with(object{"check_suite": suite})}
	})
}

func concluded(state string) bool {
	return !slices.Contains([]string{"queued", "in_progress", "waiting", "requested", "pending"}, state)
}

// progress spells a state as GitHub does.
func progress(state string) object {
	if concluded(state) {
		return object{"status": "completed", "conclusion": state}
	}
	return object{"status": state, "conclusion": nil}
}

func (c *Check) sameJob(other *Check) bool { return c.suite == other.suite && c.Name == other.Name }

func (r *Repo) findCheck(id int64) *Check {
	if i := slices.IndexFunc(r.checks, func(c *Check) bool { return c.ID == id }); i >= 0 {
		return r.checks[i]
	}
	return nil
}

func (r *Repo) checksOn(commit string) []*Check {
	return filter(r.checks, func(c *Check) bool { return c.suite.commit == commit })
}

// latestChecks keeps the last of each name in each suite, so one name can come several times.
func latestChecks(all []*Check) (latest []*Check) {
	for _, check := range all {
		latest = append(slices.DeleteFunc(latest, check.sameJob), check)
	}
	return latest
}

func listChecks(c *call) reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return noSuchCommit(c.params["ref"])
	}
	found := filter(c.repo.checksOn(sha), func(check *Check) bool {
		check.hiddenFor--
		return check.hiddenFor < 0
	})
	if c.query("filter") != "all" {
		found = latestChecks(found)
	}
	found = filter(found, func(check *Check) bool {
		return c.matches("check_name", check.Name) && c.matches("status", progress(check.State)["status"]) && c.matches("app_id", appID(check.App))
	})
	slices.Reverse(found)
	return ok(object{"total_count": len(found), "check_runs": page(c, found, c.repo.renderCheck)})
}

func getCheck(c *call) reply {
	check := c.repo.findCheck(c.number("check_run_id"))
	if check == nil {
		return notFound()
	}
	return ok(c.repo.renderCheck(check))
}

// rerequestCheck leaves the check run as it is: its app decides what to do.
func rerequestCheck(c *call) reply {
	switch check := c.repo.findCheck(c.number("check_run_id")); {
	case check == nil:
		return notFound()
	case !check.Rerequestable:
		return refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")
	case !concluded(check.State):
		return refuse(http.StatusUnprocessableEntity, "This check run is not rerequestable")
	default:
		check.Rerequested++
		return created(object{})
	}
}

// renderRun has the fields that a check run and its job have in common.
func (r *Repo) renderRun(c *Check) object {
	run := identified("CheckRun", c.ID).with(progress(c.State)).with(object{
		"name": c.Name, "head_sha": c.suite.commit, "started_at": c.started, "completed_at": orNull(c.completed), "html_url": r.page("/runs/", c.ID),
	})
	if c.App == Actions {
		run["html_url"] = r.page("/actions/runs/", c.suite.runID, "/job/", c.ID)
	}
	return run
}

func (r *Repo) renderCheck(c *Check) object {
	self := r.address("/check-runs/", c.ID)
	check := r.renderRun(c).with(object{
		"url": self, "external_id": "", "details_url": fmt.Sprint("https://ci.example.com/", c.ID),
		"check_suite": object{"id": c.suite.id}, "app": r.renderApp(c.App), "pull_requests": []object{},
		"output": object{
			"title": orNull(c.Title), "summary": orNull(c.Summary), "text": orNull(c.Text), "annotations_count": 0, "annotations_url": self + "/annotations",
		},
	})
	if c.App == Actions {
		check["details_url"] = check["html_url"]
	}
	return check
}
