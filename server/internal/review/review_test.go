package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func board(t *testing.T, fields api.ProjectFields) (*st.Server, st.Member) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", fields)
	return s, s.Agent("coder")
}

func submitted(s *st.Server, author api.Caller, fields api.TaskFields) api.Task {
	return s.Submit(author, s.Take(author, s.Todo("WEB", "T", fields).Key))
}

func verdict(run api.Run, v api.Verdict) api.TaskReviewInput {
	return api.TaskReviewInput{Write: api.Write{Run: run.ID}, Task: run.Task, Revision: run.Revision, Verdict: v}
}

func TestAVerdictHoldsForOneRevision(t *testing.T) {
	s, coder := board(t, api.ProjectFields{})
	first := submitted(s, coder, api.TaskFields{})
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, s.Waits(first.Key))
	rejected := s.Judge(first.Key, api.Reject)
	require.Equal(t, api.StatusRejected, rejected.Status)
	require.Equal(t, 1, rejected.Attempts)

	second := s.Submit(coder, s.Take(coder, first.Key))
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskReview, api.TaskReviewInput{Task: first.Key, Revision: first.Revision, Verdict: api.Approve})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: first.Key, TaskFields: api.TaskFields{Acceptance: api.Set("more")}})
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskReview, api.TaskReviewInput{Task: first.Key, Revision: second.Revision, Verdict: api.Approve})
	require.Equal(t, api.StatusDone, s.Judge(first.Key, api.Approve).Status)
	require.Len(t, s.Events(api.EventTaskReviewed), 2)
}

func TestChecksThenAgentsThenPeople(t *testing.T) {
	s, coder := board(t, api.ProjectFields{Policy: api.Set(api.PolicyPatch{AgentApprovals: api.Set(1), Checks: api.Set([]string{"test"})})})
	reviewer, spare := s.Agent("reviewer"), s.Agent("spare")
	key := submitted(s, coder, api.TaskFields{}).Key
	require.Equal(t, "no_check", s.OpenAsks()[0].Code)
	ci := s.Member("ci", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})
	require.Empty(t, s.OpenAsks())
	review := api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}}
	require.Nil(t, st.Do(t, reviewer, api.TaskTake, review).Run)
	report := func(state api.CheckState) {
		st.Do(t, ci, api.CheckReport, api.CheckReportInput{RunWrite: api.RunWrite{Run: s.Take(ci, key, api.RunCheck).ID}, State: state, Output: "boom"})
	}
	report(api.CheckFail)
	require.Contains(t, s.Task(key).Reviews[0].Comment, "boom")
	work := s.Take(coder, key)
	st.Refused(t, api.CodeForbidden, coder, api.CheckReport, api.CheckReportInput{RunWrite: api.RunWrite{Run: work.ID}, State: api.CheckPass})
	revision := s.Submit(coder, work).Revision
	report(api.CheckInconclusive)
	require.Equal(t, []api.WaitCode{api.WaitCheck}, s.Waits(key))
	report(api.CheckPass)

	require.Nil(t, st.Do(t, coder, api.TaskTake, review).Run, "the author does not review")
	st.Refused(t, api.CodeForbidden, reviewer, api.TaskReview, api.TaskReviewInput{Task: key, Revision: revision, Verdict: api.Approve})
	run := *st.Do(t, reviewer, api.TaskTake, review).Run
	require.Nil(t, st.Do(t, spare, api.TaskTake, review).Run, "one run for each verdict still needed")
	st.Do(t, reviewer, api.TaskReview, verdict(run, api.Approve))
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, s.Waits(key))
	require.Equal(t, api.StatusDone, s.Judge(key, api.Approve).Status)
}

func TestApprovalsCountOncePerPersonWhoDidNotHoldIt(t *testing.T) {
	s, _ := board(t, st.Approvals(2, 0))
	author, peer := s.Member("author", api.KindHuman, api.MemberFields{}), s.Member("peer", api.KindHuman, api.MemberFields{})
	task := submitted(s, author, api.TaskFields{})
	approve := api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: api.Approve, Comment: "fine"}
	st.Refused(t, api.CodeForbidden, author, api.TaskReview, approve)
	for range 2 {
		require.Equal(t, api.StatusInReview, st.Do(t, peer, api.TaskReview, approve).Status)
	}
	require.Equal(t, api.StatusDone, s.Judge(task.Key, api.Approve).Status)
}

func TestThreeFruitlessReviewsAskAPerson(t *testing.T) {
	s, coder := board(t, st.Approvals(0, 1))
	reviewer := s.Agent("reviewer")
	key := submitted(s, coder, api.TaskFields{}).Key
	for range 3 {
		st.Do(t, reviewer, api.RunEnd, api.RunEndInput{RunWrite: api.RunWrite{Run: s.Take(reviewer, key, api.RunReview).ID}, EndReason: api.EndFailed})
	}
	require.Nil(t, st.Do(t, reviewer, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}}).Run)
	st.Do(t, s.Owner, api.AskAnswer, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: "retry"})
	require.Equal(t, api.StatusDone, st.Do(t, reviewer, api.TaskReview, verdict(s.Take(reviewer, key, api.RunReview), api.Approve)).Status)
}

func TestAGateReleasesExactlyThePlanThatAPersonSaw(t *testing.T) {
	s, coder := board(t, st.Approvals(0, 0))
	architect := s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	gate := s.Todo("WEB", "Plan", api.TaskFields{Gated: api.Set(true)}).Key
	under := api.TaskFields{Parent: api.Set(gate)}
	early := s.Todo("WEB", "Early", under).Key
	require.Equal(t, []api.WaitCode{api.WaitPlan}, s.Waits(early))

	run := s.Take(architect, gate)
	draft := st.Do(t, architect, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Step", TaskFields: under}).Key
	seen := s.Submit(architect, run)
	require.Equal(t, api.StatusInReview, seen.Status)
	st.Refused(t, api.CodeConflict, architect, api.TaskMove, api.TaskMoveInput{Task: draft, Status: api.StatusTodo})
	require.Nil(t, st.Do(t, coder, api.TaskTake, api.TaskTakeInput{}).Task)

	st.Do(t, architect, api.TaskUpdate, api.TaskUpdateInput{Task: draft, Title: "Another step"})
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskReview, api.TaskReviewInput{Task: gate, Revision: seen.Revision, Verdict: api.Approve})
	require.Equal(t, api.StatusTodo, s.Judge(gate, api.Approve).Status)
	st.Refused(t, api.CodeForbidden, architect, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Smuggled", Status: api.StatusTodo, TaskFields: under})
	st.Refused(t, api.CodeForbidden, architect, api.TaskUpdate, api.TaskUpdateInput{Task: draft, Title: "Changed"})
	for _, key := range []string{early, draft} {
		s.Submit(coder, s.Take(coder, key))
	}
	require.Equal(t, api.StatusDone, s.Task(gate).Status)
}

func TestAcceptanceStopsChecksThatAreNoLongerNeeded(t *testing.T) {
	s, coder := board(t, api.ProjectFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0), Checks: api.Set([]string{"test"})})})
	ci := s.Member("ci", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})
	key := submitted(s, coder, api.TaskFields{}).Key
	s.Todo("WEB", "Child", api.TaskFields{Parent: api.Set(key)})
	check := s.Take(ci, key, api.RunCheck)
	eased := api.TaskFields{Policy: api.Set(api.PolicyPatch{Checks: api.Set([]string{})})}
	require.Equal(t, api.StatusTodo, st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: eased}).Status)
	st.Refused(t, api.CodeLeaseLost, ci, api.CheckReport, api.CheckReportInput{RunWrite: api.RunWrite{Run: check.ID}, State: api.CheckFail})
}
