package review_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func requireOnePage(t *testing.T, reply any) {
	t.Helper()
	encoded, err := json.Marshal(reply)
	require.NoError(t, err)
	require.Less(t, len(encoded), store.PageBytes+10_000)
}

func TestALargeTaskComesInPartsAndLosesNothing(t *testing.T) {
	var checks, children, reviews []string
	for i := range 8 {
		checks = append(checks, fmt.Sprint("check", i))
	}
	s, coder := board(t, api.ProjectFields{Policy: api.Set(api.PolicyPatch{Checks: api.Set(checks), HumanApprovals: api.Set(2)})})
	ci := tb.Runner(s, "ci", checks...)
	// JSON makes six bytes of each of these.
	long := strings.Repeat("<", 60_000)
	root := s.Todo("WEB", "Root", api.TaskFields{}).Key
	for range 12 {
		child := s.Todo("WEB", "Child", api.TaskFields{Parent: api.Set(root), Command: api.Set(api.Command{Name: "check0", Args: []string{long}})})
		tb.Move(t, s, child.Key, api.StatusCancelled)
		tb.Move(t, s, root, api.StatusTodo)
		children = append(children, child.Key)
	}
	revision := s.Submit(coder, s.Take(coder, root)).Revision
	for range checks {
		run := st.Do(t, ci, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}}).Run
		st.Do(t, ci, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(*run), State: api.CheckPass, Output: long})
	}
	for i := range 12 {
		st.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: root, Revision: revision, Verdict: api.Approve, Comment: fmt.Sprint(i, long)})
		reviews = append(reviews, fmt.Sprint(i))
	}

	first := s.Task(root)
	require.NotEmpty(t, first.Checks)
	require.NotEmpty(t, first.Children)
	require.Equal(t, "11"+long, first.Reviews[len(first.Reviews)-1].Comment, "a client that asks once has the newest review")
	whole := first
	for requireOnePage(t, first); whole.NextCursor != ""; {
		part := st.Do(t, s.Owner, api.TaskGet, api.TaskInput{Task: root, Cursor: whole.NextCursor})
		requireOnePage(t, part)
		whole.Checks, whole.Children = slices.Concat(whole.Checks, part.Checks), slices.Concat(whole.Children, part.Children)
		whole.Reviews, whole.NextCursor = slices.Concat(part.Reviews, whole.Reviews), part.NextCursor
	}
	require.Equal(t, checks, named(whole.Checks, func(c api.Check) string { return c.Name }))
	require.Equal(t, children, named(whole.Children, func(c api.Task) string { return c.Key }))
	require.Equal(t, reviews, named(whole.Reviews, func(r api.Review) string { return strings.TrimRight(r.Comment, "<") }))

	s.Judge(root, api.Reject)
	s.Submit(coder, s.Take(coder, root))
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskGet, api.TaskInput{Task: root, Cursor: first.NextCursor})
	st.Refused(t, api.CodeInvalid, s.Owner, api.TaskGet, api.TaskInput{Task: root, Cursor: "nonsense"})
}

func TestAPlanWithManyLinksIsAnsweredAndShownInPages(t *testing.T) {
	s, _ := board(t, api.ProjectFields{})
	plan := api.TaskPlanInput{Project: "WEB", Parent: s.Todo("WEB", "Root", api.TaskFields{}).Key}
	var refs []string
	for i := range 500 {
		planned := api.PlannedTask{Ref: fmt.Sprint(i), Title: "T"}
		if i < 200 {
			refs = append(refs, planned.Ref)
		} else {
			planned.DependsOn = api.Set(refs)
		}
		plan.Tasks = append(plan.Tasks, planned)
	}
	made := st.Do(t, s.Owner, api.TaskPlan, plan)
	requireOnePage(t, made)
	last := made.Items[len(plan.Tasks)-1]
	require.Equal(t, []int{200, 1, 200}, []int{len(last.DependsOn), len(last.WaitingFor), len(s.Task(last.Key).WaitingFor)})

	first := s.Task(plan.Parent)
	rest := st.Do(t, s.Owner, api.TaskGet, api.TaskInput{Task: plan.Parent, Cursor: first.NextCursor})
	require.Empty(t, rest.NextCursor)
	key := func(c api.Task) string { return c.Key }
	require.Equal(t, named(made.Items, key), named(slices.Concat(first.Children, rest.Children), key))
}

func named[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}
