package review_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func TestEachCriterionShowsWhatVerifiedIt(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	coder := s.Agent("coder")
	key := s.Todo("WEB", "Search", api.TaskFields{Feature: api.Set(true), Acceptance: api.Set("- It finds\n- It is fast\n- It is small")}).Key
	submit := api.TaskSubmitInput{RunWrite: api.RunWrite{Run: s.Take(coder, key).ID}, Result: "Done", Verified: []string{"a", "b", "c", "d"}}
	require.Contains(t, st.Refused(t, api.CodeInvalid, coder, api.TaskSubmit, submit).Error(), "has 3 acceptance criteria")

	submit.Verified = []string{"TestFind", "A benchmark"}
	revision := st.Do(t, coder, api.TaskSubmit, submit).Revision
	found := api.Criterion{Text: "It finds", Verified: "TestFind", Revision: revision}
	require.Equal(t, []api.Criterion{found, {Text: "It is fast", Verified: "A benchmark", Revision: revision}, {Text: "It is small"}}, s.Task(key).Criteria)

	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Acceptance: api.Set("- It is very fast\n- It finds")}})
	require.Equal(t, []api.Criterion{{Text: "It is very fast"}, found}, s.Task(key).Criteria)

	st.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: s.Task(key).Revision, Verdict: api.Reject, Comment: "Slow"})
	s.Submit(coder, s.Take(coder, key))
	require.Equal(t, []api.Criterion{{Text: "It is very fast"}, {Text: "It finds"}}, s.Task(key).Criteria)
}
