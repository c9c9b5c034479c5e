package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// flaky is a task whose check lint has passed, and whose check test has failed.
type flaky struct {
	*st.Server
	t         *testing.T
	coder, ci st.Member
	key       string
}

func newFlaky(t *testing.T) flaky {
	s := tb.New(t)
	tb.Change(t, s, api.ProjectFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1), Checks: api.Set([]string{"lint", "test"})})})
	f := flaky{s, t, s.Agent("coder"), tb.Runner(s, "ci", "lint", "test"), s.Todo("WEB", "Export", api.TaskFields{}).Key}
	s.Submit(f.coder, s.Take(f.coder, f.key))
	runs := map[string]api.Run{}
	for range 2 {
		run := s.Take(f.ci, f.key, api.RunCheck)
		runs[run.Check] = run
	}
	s.Judge(f.key, api.Approve)
	st.Do(t, f.ci, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(runs["lint"]), State: api.CheckPass})
	st.Do(t, f.ci, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(runs["test"]), State: api.CheckFail})
	return f
}

func (f flaky) retry(name string) api.Task {
	return st.Do(f.t, f.Owner, api.CheckRetry, api.CheckRetryInput{Task: f.key, Name: name})
}

func (f flaky) report(state api.CheckState) (name string) {
	return st.Do(f.t, f.ci, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(f.Take(f.ci, f.key, api.RunCheck)), State: state}).Name
}

func TestARetryKeepsTheRevisionAndCostsNoAttempt(t *testing.T) {
	f := newFlaky(t)
	failed := f.Task(f.key)
	st.Refused(t, api.CodeForbidden, tb.Manager(f.Server), api.CheckRetry, api.CheckRetryInput{Task: f.key})
	st.Refused(t, api.CodeInvalid, f.Owner, api.CheckRetry, api.CheckRetryInput{Task: f.key, Name: "lint"})
	again := f.retry("")
	require.Equal(t, []any{api.StatusInReview, failed.Revision, 0}, []any{again.Status, again.Revision, again.Attempts})
	require.Equal(t, again.WaitingFor, f.retry("test").WaitingFor)
	require.Equal(t, "test", f.report(api.CheckFail))
	require.Equal(t, 1, f.Task(f.key).Attempts)

	f.retry("test")
	require.Equal(t, "test", f.report(api.CheckPass))
	require.Equal(t, api.StatusDone, f.Task(f.key).Status)
	st.Refused(t, api.CodeConflict, f.Owner, api.CheckRetry, api.CheckRetryInput{Task: f.key})
}

func TestARetryStopsTheRework(t *testing.T) {
	f := newFlaky(t)
	rework := f.Take(f.coder, f.key)
	st.Refused(t, api.CodeForbidden, f.Member("helper", api.KindHuman, api.MemberFields{Level: api.LevelWorker}), api.CheckRetry, api.CheckRetryInput{Task: f.key})
	require.Equal(t, api.StatusInReview, f.retry("").Status)
	st.Refused(t, api.CodeLeaseLost, f.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(rework)})
	f.report(api.CheckPass)
	require.Equal(t, api.StatusDone, f.Task(f.key).Status)
}

func TestARetryAfterAChangeNeedsNewApprovals(t *testing.T) {
	for name, change := range map[string]func(flaky){
		"criteria": func(f flaky) {
			st.Do(f.t, tb.Manager(f.Server), api.TaskUpdate, api.TaskUpdateInput{Task: f.key, TaskFields: api.TaskFields{Acceptance: api.Set("Less")}})
		},
		"a draft": func(f flaky) {
			st.Do(f.t, f.coder, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: f.Take(f.coder, f.key).ID}, Project: "WEB", Title: "More", TaskFields: tb.Under(f.key)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFlaky(t)
			change(f)
			f.retry("")
			require.ElementsMatch(t, []string{"lint", "test"}, []string{f.report(api.CheckPass), f.report(api.CheckPass)})
			require.Equal(t, []api.WaitCode{api.WaitHumanReview}, f.Waits(f.key))
		})
	}
}

func TestARetryUndoesNothingButTheFailure(t *testing.T) {
	for name, hold := range map[string]func(flaky){
		"a person's rejection": func(f flaky) {
			f.retry("")
			f.Judge(f.key, api.Reject)
		},
		"a new dependency": func(f flaky) {
			st.Do(f.t, f.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: f.key, TaskFields: tb.After(f.Todo("WEB", "First", api.TaskFields{}).Key)})
		},
		"a cancellation": func(f flaky) { tb.Move(f.t, f.Server, f.key, api.StatusCancelled) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFlaky(t)
			hold(f)
			st.Refused(t, api.CodeConflict, f.Owner, api.CheckRetry, api.CheckRetryInput{Task: f.key})
		})
	}
}

func TestAPassedCheckIsRepeatedByName(t *testing.T) {
	f := newFlaky(t)
	f.retry("")
	st.Refused(t, api.CodeInvalid, f.Owner, api.CheckRetry, api.CheckRetryInput{Task: f.key, Name: "deploy"})
	f.retry("lint")
	require.ElementsMatch(t, []string{"lint", "test"}, []string{f.report(api.CheckPass), f.report(api.CheckPass)})
	require.Equal(t, api.StatusDone, f.Task(f.key).Status)
}
