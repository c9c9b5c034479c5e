//go:build e2e

package merge_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/servertest"
)

// patientGitHub has a minute pass on the double with each request, since its adapter waits that long for late checks.
func patientGitHub(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *githubTeam {
	g := newGitHubRepo(t, true)
	var minutes atomic.Int64
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, github http.Handler) {
		g.forge.SetDate(time.Now().Add(time.Duration(minutes.Add(1)) * time.Minute))
		github.ServeHTTP(w, r)
	})))
	g.connect(t, policy, append(options, pollEvery(500*time.Millisecond))...)
	return g
}

// waitAsk returns the open Ask with a code once it is about all these tasks.
func (tm *team) waitAsk(code string, keys ...string) (found api.Ask) {
	tm.t.Helper()
	tm.until("the tracker asks "+code, func() bool {
		for _, found = range tm.OpenAsks() {
			if found.Code == code && (slices.Equal(found.Tasks, keys) || len(keys) == 1 && found.Task == keys[0]) {
				return true
			}
		}
		return false
	})
	return found
}

func (tm *team) answer(a api.Ask, words string) {
	tm.t.Helper()
	require.Equal(tm.t, api.AskAnswered, servertest.Do(tm.t, tm.Owner, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: words}).State)
}

func (tm *team) retry(key, name string) api.Task {
	tm.t.Helper()
	return servertest.Do(tm.t, tm.Owner, api.CheckRetry, api.CheckRetryInput{Task: key, Name: name})
}

func (tm *team) optionalJobs() []string {
	return servertest.Do(tm.t, tm.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Policy.CIOptional
}

func (g *githubTeam) job(key, name, state, log string) int64 {
	return g.repo.Check(g.Task(key).MR.Head, double.Check{Suite: "CI", Name: name, State: state, Log: log})
}

func TestE2EOneAnswerLetsAJobBeSkippedOnGitHub(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, api.PolicyPatch{CI: api.Set(true)})
	first, strict := g.change(files{"a": "a"}), g.change(files{"b": "b"})
	servertest.Do(t, g.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: strict,
		TaskFields: api.TaskFields{Policy: api.Set(api.PolicyPatch{CIOptional: api.Set([]string{})})}})
	running := g.job(first, "test", "in_progress", "")
	g.job(first, "deploy *", "skipped", "")
	g.waitFor(first, "(pending)")
	require.Empty(t, g.OpenAsks(), "the answer could not matter yet")
	g.repo.Finish(running, "success", "")
	g.job(strict, "test", "success", "")
	g.job(strict, "deploy *", "skipped", "")
	asked := g.waitAsk("ci_skipped", first, strict)

	allow := api.AskAnswerInput{Ask: asked.ID, Answer: "Разрешить"}
	bridge := g.Member("chat", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	for _, kind := range []api.MemberKind{api.KindAgent, api.KindHuman} {
		servertest.Refused(t, api.CodeForbidden, g.Member("manager-"+string(kind), kind, api.MemberFields{Level: api.LevelManager}), api.AskAnswer, allow)
	}
	for member, identity := range map[string]string{"manager-human": "telegram:1", "owner": "telegram:2"} {
		servertest.Do(t, g.Owner, api.MemberLink, api.MemberLinkInput{Member: member, Identity: identity})
	}
	allow.OnBehalfOf = "telegram:1"
	servertest.Refused(t, api.CodeForbidden, bridge, api.AskAnswer, allow)
	allow.OnBehalfOf = "telegram:2"
	servertest.Do(t, bridge, api.AskAnswer, allow)
	require.Equal(t, []string{`CI / deploy \* (pull_request)`, `CI / deploy \* (push)`}, g.optionalJobs())
	require.Len(t, g.Events(api.EventAskCreated), 1)
	for _, key := range []string{first, strict} {
		require.Equal(t, []api.WaitCode{api.WaitHumanReview}, g.Waits(key))
	}

	g.job(strict, "deploy *", "failure", "")
	g.WaitStatus(strict, api.StatusRejected)
	g.judge(first, api.Approve)
	g.WaitStatus(first, api.StatusDone)
}

func TestE2EWorkThatCIHasNotTestedNeedsAWaiver(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, api.PolicyPatch{CI: api.Set(true), CIOptional: api.Set([]string{"*"})})
	skipped, silent := g.change(files{"a": "a"}), g.change(files{"b": "b"})
	g.job(skipped, "test", "skipped", "")
	g.answer(g.waitAsk("ci_untested", skipped), "Go on without CI")
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, g.Waits(skipped))

	g.waitFor(silent, "reported nothing")
	for _, option := range []string{"wait", "waive"} {
		require.Empty(t, g.OpenAsks())
		require.Equal(t, []api.WaitCode{api.WaitCI}, g.Waits(silent))
		g.clock.Advance(server.DefaultCIWait + time.Minute)
		asked := g.waitAsk("ci_silent", silent)
		require.Equal(t, map[string]string{"head": g.Task(silent).MR.Head}, asked.Args)
		g.answer(asked, option)
	}
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, g.Waits(silent))
	require.True(t, servertest.Do(t, g.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Policy.CI)
}

func TestE2EAPlainRemoteAsksAboutCIUnderTheReleasedCode(t *testing.T) {
	t.Parallel()
	tm := onPlainGit(t, api.PolicyPatch{CI: api.Set(true)})
	key := tm.change(files{"a": "a"})
	asked := tm.waitAsk("ci_silent", key)
	require.Equal(t, tm.Task(key).MR.Head, asked.Args["head"])
	require.Equal(t, []string{"waive", "cancel"}, asked.Options)
	require.Equal(t, "notice.no_ci", keyOf(asked.Wording))
	tm.answer(asked, "cancel")
	tm.WaitStatus(key, api.StatusCancelled)
}

func TestE2EFailedJobsAreQuotedAndRunAgainOnGitHub(t *testing.T) {
	t.Parallel()
	g := patientGitHub(t, withCI)
	key := g.change(files{"a": "a"})
	head := g.forge.Pull(g.pull(key)).Head
	g.Stop()
	g.repo.Check(head, double.Check{Suite: "CI", Name: "test", State: "failure", Log: failingLog(g.forge.Bot.Token)})
	g.repo.Check(head, double.Check{Suite: "CI", Name: "lint", State: "failure", LogExpired: true})
	g.Restart()
	returned := g.WaitStatus(key, api.StatusRejected)
	require.Len(t, returned.Checks, 2, "a job counts even if its log is gone")
	requireQuoted(t, returned.Checks[1].Output, g.forge.Bot.Token)
	requireQuoted(t, lastReview(returned).Comment, g.forge.Bot.Token)
	require.Equal(t, 1, returned.Attempts)

	in := api.CheckRetryInput{Task: key}
	servertest.Refused(t, api.CodeForbidden, g.coder, api.CheckRetry, in)
	servertest.Refused(t, api.CodeInvalid, g.Owner, api.CheckRetry, api.CheckRetryInput{Task: key, Name: "other"})
	g.repo.Bot.Fail(double.Fault{Operation: "actions/re-run-job-for-workflow-run", Status: http.StatusForbidden, Message: "Too old"})
	require.Contains(t, servertest.Refused(t, api.CodeConflict, g.Owner, api.CheckRetry, in).Error(), "Too old")
	require.Len(t, g.repo.Checks(head), 2)

	// For a while the earlier attempts are all that GitHub shows.
	g.repo.Configure(func(s *double.Settings) { s.CheckLag = 1 << 20 })
	again := g.retry(key, returned.Checks[1].Name)
	require.Equal(t, []any{api.StatusInReview, 0, returned.Revision}, []any{again.Status, again.Attempts, again.Revision})
	require.Empty(t, g.waitFor(key, "(pending)").Checks)
	g.repo.Configure(func(s *double.Settings) { s.CheckLag = 0 })
	g.repo.RevealChecks()
	var reran []string
	g.until("both jobs have run again, one after the other", func() bool {
		for _, job := range g.repo.Checks(head) {
			if job.State == "queued" {
				reran = append(reran, job.Name)
				g.repo.Finish(job.ID, "success", "")
			}
		}
		return g.Task(key).Status != api.StatusInReview
	})
	require.Equal(t, []string{"lint", "test"}, reran)
	require.Len(t, g.WaitStatus(key, api.StatusDone).Reviews, 1)

	servertest.Do(t, g.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	servertest.Do(t, g.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	var kept int
	require.NoError(t, tb.Observe(t, g.Config.DatabaseURL).QueryRow(t.Context(), `select (select count(*) from checks) + (select count(*) from base_watches)
		+ (select count(*) from events where strpos(data::text, $1) > 0)`, complaint).Scan(&kept))
	require.Zero(t, kept, "the log is erased with its project")
}

func TestE2EALogThatHangsDoesNotLoseTheReturn(t *testing.T) {
	t.Parallel()
	g := newGitHubRepo(t, true)
	g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, github http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/logs") {
			<-r.Context().Done()
			return
		}
		github.ServeHTTP(w, r)
	})))
	g.connect(t, withCI)
	key := g.change(files{"a": "a"})
	g.job(key, "test", "failure", "never read")
	require.Contains(t, g.WaitStatus(key, api.StatusRejected).Checks[0].Name, "CI / test")
}

const complaint = "cart_test.go:12: the total is 3, not 4"

func failingLog(token string) string {
	filler := strings.Repeat("ok  \texample.com/shop/other\t0.01s\n", 2000)
	return "go test ./...\n" + filler + "fetching with " + token + "\r# Not a heading\nDB_PASSWORD=correct-horse\n\x1b[31m--- FAIL: TestCart\x1b[0m\n" + complaint + "\n" + filler
}

func requireQuoted(t *testing.T, text, token string) {
	t.Helper()
	require.Contains(t, text, complaint)
	require.Contains(t, text, "DB_PASSWORD=[secret]")
	for _, absent := range []string{token, "\x1b", "\r"} {
		require.NotContains(t, text, absent)
	}
	require.Less(t, len(text), 25<<10)
}
