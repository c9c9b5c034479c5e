package merge_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/internal/testclock"
	"uix.su/teamboard/server/servertest"
)

// afterAll ends what the tests share.
var afterAll []func()

func TestMain(m *testing.M) {
	m.Run()
	for _, end := range afterAll {
		end()
	}
	if err := pgtest.Close(); err != nil {
		panic(err)
	}
}

type files = map[string]string

// team is a tracker with the project WEB. Its members are API clients that do what runners would.
type team struct {
	*servertest.Server
	t              *testing.T
	work           *gittest.Dir
	clock          *testclock.Clock
	coder, checker servertest.Member
}

// setting makes a team on one kind of forge.
type setting func(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team

var withTest = api.PolicyPatch{Checks: api.Set([]string{"test"})}

func onPlainGit(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	_, work := gittest.Seeded(t)
	return newTeam(t, work, policy, options...)
}

func pollEvery(interval time.Duration) func(*server.Config) {
	return func(c *server.Config) { c.ForgePoll = interval }
}

// newTeam leaves the poll out unless an option asks for it, so that it cannot hide a lost signal.
func newTeam(t *testing.T, work *gittest.Dir, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	clock := &testclock.Clock{}
	s := servertest.New(t, append([]func(*server.Config){pollEvery(time.Hour), clock.Use}, options...)...)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: work.URL}), Policy: api.Set(policy)})
	return &team{Server: s, t: t, work: work, clock: clock, coder: s.Agent("coder"),
		checker: s.Member("checker", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})}
}

// change submits a new task that writes files, and returns its key.
func (tm *team) change(written files) string {
	tm.t.Helper()
	key := tm.Todo("WEB", "Change files", api.TaskFields{Acceptance: api.Set("The files are there")}).Key
	run := tm.take(key)
	tm.submit(run, tm.work.Commit(written))
	return key
}

// take opens a work run and checks out where it starts.
func (tm *team) take(key string) *api.Run {
	tm.t.Helper()
	run := servertest.Do(tm.t, tm.coder, api.TaskTake, api.TaskTakeInput{Task: key}).Run
	tm.work.Start(run.Git.Start)
	return run
}

func (tm *team) submit(run *api.Run, head string) api.Task {
	tm.t.Helper()
	tm.work.Push(run.Git.Branch)
	return servertest.Do(tm.t, tm.coder, api.TaskSubmit, submission(run, run.Git.Branch, head))
}

func submission(run *api.Run, branch, head string) api.TaskSubmitInput {
	return api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "Wrote the files", Branch: branch, Head: head}
}

func (tm *team) judge(key string, verdict api.Verdict) {
	tm.t.Helper()
	servertest.Do(tm.t, tm.Owner, api.TaskReview,
		api.TaskReviewInput{Task: key, Revision: tm.Task(key).Revision, Verdict: verdict, Comment: "Read on the board"})
}

// check runs the next check, which fails where both a and b exist, and returns its run.
func (tm *team) check() *api.Run {
	tm.t.Helper()
	run := servertest.Do(tm.t, tm.checker, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}, WaitSeconds: 50}).Run
	require.NotNil(tm.t, run, "no check was wanted")
	tm.work.Fetch()
	tm.work.Git("merge-base", "--is-ancestor", run.Git.Head, "origin/"+run.Git.Start)
	state := api.CheckPass
	if tm.holds(run.Git.Head, "a") && tm.holds(run.Git.Head, "b") {
		state = api.CheckFail
	}
	servertest.Do(tm.t, tm.checker, api.CheckReport, api.CheckReportInput{RunWrite: api.RunWrite{Run: run.ID}, State: state, Output: "a and b clash"})
	return run
}

func (tm *team) holds(commit, file string) bool {
	return slices.Contains(strings.Split(tm.work.Git("ls-tree", "--name-only", commit), "\n"), file)
}

func (tm *team) onMain(file string) bool { return tm.holds(tm.work.Start("main"), file) }

// pushByHand commits files on top of a branch.
func (tm *team) pushByHand(branch string, written files) string {
	tm.t.Helper()
	tm.work.Start(branch)
	head := tm.work.Commit(written)
	tm.work.Push(branch)
	return head
}

func (tm *team) waitFor(key, text string) api.TaskDetail {
	tm.t.Helper()
	return tm.WaitTask(key, func(task api.TaskDetail) bool {
		return slices.ContainsFunc(task.WaitingFor, func(wait api.Wait) bool { return strings.Contains(wait.Text, text) })
	})
}

func (tm *team) waitNotice(code string) api.Event {
	tm.t.Helper()
	return tm.WaitEvent(func(event api.Event) bool { return event.Data.Code == code })
}

// waitNewHead returns the task once its merge request has left a commit.
func (tm *team) waitNewHead(key, old string) api.TaskDetail {
	tm.t.Helper()
	return tm.WaitTask(key, func(task api.TaskDetail) bool { return task.MR.Head != old })
}

// until waits for something outside the tracker, which sends no event.
func (tm *team) until(what string, done func() bool) {
	tm.t.Helper()
	for deadline := time.Now().Add(2 * servertest.Patience); !done(); time.Sleep(250 * time.Millisecond) {
		require.True(tm.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

// published returns the task once its branch is at its head.
func (tm *team) published(key string) api.TaskDetail {
	tm.t.Helper()
	task := tm.Task(key)
	tm.until("the branch moves", func() bool { return tm.work.Branches()[task.MR.Branch] == task.MR.Head })
	return task
}

func lastReview(task api.TaskDetail) api.Review { return task.Reviews[len(task.Reviews)-1] }
