package servertest

import (
	"uix.su/teamboard/api"
)

// Take opens a run of the member's on a task: a work run, unless kinds say otherwise.
func (s *Server) Take(member api.Caller, key string, kinds ...api.RunKind) api.Run {
	s.t.Helper()
	return *Do(s.t, member, api.TaskTake, api.TaskTakeInput{Task: key, Kinds: kinds}).Run
}

// Submit hands in words alone.
func (s *Server) Submit(member api.Caller, run api.Run) api.Task {
	s.t.Helper()
	return Do(s.t, member, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "done"})
}

// Judge gives the owner's verdict on a task's present revision.
func (s *Server) Judge(key string, verdict api.Verdict) api.Task {
	s.t.Helper()
	return Do(s.t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: s.Task(key).Revision, Verdict: verdict})
}

// Waits returns the codes of what a task waits for.
func (s *Server) Waits(key string) (codes []api.WaitCode) {
	s.t.Helper()
	for _, wait := range s.Task(key).WaitingFor {
		codes = append(codes, wait.Code)
	}
	return codes
}

// OpenAsks returns the open Asks, newest first.
func (s *Server) OpenAsks() []api.Ask {
	s.t.Helper()
	return Do(s.t, s.Owner, api.AskList, api.AskListInput{State: api.AskOpen}).Items
}

// Approvals is the setting of a project that asks for these approvals.
func Approvals(humans, agents int) api.ProjectFields {
	return api.ProjectFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(humans), AgentApprovals: api.Set(agents)})}
}
