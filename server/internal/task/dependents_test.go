package task_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestDependentsAreTheOpenTasksThatACancellationLeavesWaiting(t *testing.T) {
	s := testboard.New(t)
	s.Project("FAR", api.ProjectFields{})
	add := func(fields api.TaskFields) string { return s.Todo("WEB", "A task", fields).Key }
	root := add(api.TaskFields{})
	child, finished := add(testboard.Under(root)), add(testboard.Under(root))
	add(api.TaskFields{Parent: api.Set(root), DependsOn: api.Set([]string{child})})
	direct, onChild, closed := add(testboard.After(root)), add(testboard.After(child)), add(testboard.After(root))
	add(testboard.After(finished))
	s.Todo("FAR", "Hidden", testboard.After(root))
	testboard.Move(t, s, finished, api.StatusDone)
	testboard.Move(t, s, closed, api.StatusCancelled)

	anna := s.Member("anna", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	found := st.Do(t, anna, api.TaskDependents, api.TaskDependentsInput{Tasks: []string{"web-1"}})
	require.Equal(t, []any{2, 1, direct, onChild}, []any{found.Count, found.Elsewhere, found.Items[0].Key, found.Items[1].Key})
	require.Equal(t, 1, st.Do(t, anna, api.TaskDependents, api.TaskDependentsInput{Tasks: []string{root, direct}}).Count)
	st.Refused(t, api.CodeNotFound, anna, api.TaskDependents, api.TaskDependentsInput{Tasks: []string{"FAR-1"}})
}
