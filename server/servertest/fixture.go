package servertest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// Patience bounds every wait. It is generous, since no test asserts on time.
const Patience = time.Minute

// Do performs an operation that must succeed.
func Do[In, Out any](t testing.TB, c api.Caller, op api.Op[In, Out], in In) Out {
	t.Helper()
	out, err := op.Call(t.Context(), c, in)
	require.NoError(t, err, op.Name)
	return out
}

// Refused performs an operation that must fail with code.
func Refused[In, Out any](t testing.TB, code api.Code, c api.Caller, op api.Op[In, Out], in In) *api.Error {
	t.Helper()
	_, err := op.Call(t.Context(), c, in)
	var problem *api.Error
	require.ErrorAs(t, err, &problem, op.Name)
	require.Equal(t, code, problem.Code, "%s: %s", op.Name, problem.Detail)
	return problem
}

// Member is a client that knows who it is.
type Member struct {
	*client.Client
	Name, Token string
}

// Member adds a member.
func (s *Server) Member(name string, kind api.MemberKind, fields api.MemberFields) Member {
	s.t.Helper()
	made := Do(s.t, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: name, Kind: kind, MemberFields: fields})
	return Member{Client: client.New(s.URL(), made.Token), Name: name, Token: made.Token}
}

// Agent adds a worker agent.
func (s *Server) Agent(name string, capabilities ...string) Member {
	s.t.Helper()
	return s.Member(name, api.KindAgent, api.MemberFields{Capabilities: api.Set(append([]string{}, capabilities...))})
}

// Project adds a project.
func (s *Server) Project(key string, fields api.ProjectFields) api.Project {
	s.t.Helper()
	return Do(s.t, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Key: key, Name: key, ProjectFields: fields})
}

// Todo adds a task in todo.
func (s *Server) Todo(project, title string, fields api.TaskFields) api.Task {
	s.t.Helper()
	return Do(s.t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: project, Title: title, Status: api.StatusTodo, TaskFields: fields})
}

// Task reads a task.
func (s *Server) Task(key string) api.TaskDetail {
	s.t.Helper()
	return Do(s.t, s.Owner, api.TaskGet, api.TaskInput{Task: key})
}

// Events returns the whole log, or its events of these types, oldest first.
func (s *Server) Events(types ...api.EventType) []api.Event {
	s.t.Helper()
	var all []api.Event
	for after := int64(0); ; after = all[len(all)-1].Seq {
		page := Do(s.t, s.Owner, api.EventList, api.EventListInput{After: &after, Types: types, Page: api.Page{Limit: api.MaxLimit}})
		if all = append(all, page.Items...); page.NextCursor == "" {
			return all
		}
	}
}

// WaitEvent returns the first event, past or future, that match accepts.
func (s *Server) WaitEvent(match func(api.Event) bool) api.Event {
	s.t.Helper()
	var found api.Event
	s.follow(0, func(event api.Event) bool {
		found = event
		return match(event)
	})
	return found
}

// WaitTask returns the task once match accepts it. It looks again after each of the task's events.
func (s *Server) WaitTask(key string, match func(api.TaskDetail) bool) api.TaskDetail {
	s.t.Helper()
	head := Do(s.t, s.Owner, api.EventList, api.EventListInput{Page: api.Page{Limit: 1}}).Head
	task := s.Task(key)
	if !match(task) {
		s.follow(head, func(event api.Event) bool {
			if event.Task == key {
				task = s.Task(key)
			}
			return match(task)
		})
	}
	return task
}

// WaitStatus returns the task once it has the status.
func (s *Server) WaitStatus(key string, status api.Status) api.TaskDetail {
	s.t.Helper()
	return s.WaitTask(key, func(task api.TaskDetail) bool { return task.Status == status })
}
