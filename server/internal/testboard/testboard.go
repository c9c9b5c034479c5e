// Package testboard holds what the tests of several of the server's packages share.
package testboard

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

// New makes the test parallel, and starts a tracker whose project WEB needs no approvals.
func New(t *testing.T, options ...func(*server.Config)) *st.Server {
	t.Parallel()
	s := st.New(t, options...)
	s.Project("WEB", st.Approvals(0, 0))
	return s
}

// Reserving keeps a task that comes back for an hour.
func Reserving(c *server.Config) { c.Reserve = time.Hour }

// BackingOff waits ten minutes after a first failure.
func BackingOff(c *server.Config) { c.RetryBackoff = 10 * time.Minute }

// In names the run that a write belongs to.
func In(run api.Run) api.RunWrite { return api.RunWrite{Run: run.ID} }

// After makes a task depend on others.
func After(keys ...string) api.TaskFields { return api.TaskFields{DependsOn: api.Set(keys)} }

// Under gives a task a parent.
func Under(parent string) api.TaskFields { return api.TaskFields{Parent: api.Set(parent)} }

// Manager adds an agent that may plan.
func Manager(s *st.Server) st.Member {
	return s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
}

// Runner adds an agent that runs these commands.
func Runner(s *st.Server, name string, commands ...string) st.Member {
	return s.Member(name, api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set(commands)})
}

// Next takes whatever is ready, and returns its key or "".
func Next(t *testing.T, c api.Caller) string {
	t.Helper()
	if taken := st.Do(t, c, api.TaskTake, api.TaskTakeInput{}); taken.Task != nil {
		return taken.Task.Key
	}
	return ""
}

// Move gives a task a status as the owner.
func Move(t *testing.T, s *st.Server, key string, status api.Status) {
	t.Helper()
	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: status})
}

// Change changes the project WEB as the owner.
func Change(t *testing.T, s *st.Server, fields api.ProjectFields) {
	t.Helper()
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: fields})
}

// Unhindered accepts a task that waits for nothing.
func Unhindered(task api.TaskDetail) bool { return len(task.WaitingFor) == 0 }

// WaitingTake starts a long poll, and returns once that has found nothing. The agent
// must have taken before, since a first take runs alone. taken gives the task's key, or "".
func WaitingTake(t *testing.T, s *st.Server, agent api.Caller, in api.TaskTakeInput) (taken func() string) {
	t.Helper()
	observer := Observe(t, s.Config.DatabaseURL)
	release := observer.HoldBoard()
	var out api.Taken
	done := make(chan error, 1)
	in.WaitSeconds = 50
	go func() { done <- agent.Call(t.Context(), api.TaskTake.Name, in, &out) }()
	observer.AwaitWriters(1, "ShareLock")
	release()
	observer.HoldBoard()() // The lock comes back when the take's first look is over.
	return func() string {
		if require.NoError(t, <-done); out.Task == nil {
			return ""
		}
		return out.Task.Key
	}
}
