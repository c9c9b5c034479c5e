package conversation

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/permission"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/workspace"
)

// session is an agent process, and the bookmark by which the task's next run resumes it.
type session struct {
	agent     *agent.Session
	workspace *workspace.Workspace
	// started orders the write of agent before record reads it: entries arrive while the agent still starts.
	started atomic.Bool
	// readPrompt is set once the agent has shown that it read a prompt.
	readPrompt atomic.Bool
}

func startSession(ctx context.Context, program *host.Program, w *workspace.Workspace, endpoint *tools.Endpoint,
	gate *permission.Gate, writable bool) (*session, error) {
	config, err := program.Config(w.Run.Member, w.Dir.Path, w.Space, writable)
	if err != nil {
		return nil, err
	}
	if !writable {
		config.Env = append(config.Env, access.ReadGitEnv)
	}
	s, earlier := &session{workspace: w}, w.Record().Session
	config.Servers = append(config.Servers, agent.Server{Name: tools.ServerName, URL: endpoint.URL, Headers: agent.Bearer(w.Run.ToolToken)})
	config.Resume = agent.Bookmark{Session: earlier.ID, Cost: earlier.Cost}
	config.OnEntry, config.OnUsage, config.Permit = s.record, w.Run.Transcript.SetUsage, gate.Permit

	ctx, cancel := context.WithTimeoutCause(ctx, host.StartTimeout, fmt.Errorf("it did not answer within %s", host.StartTimeout))
	defer cancel()
	if s.agent, err = agent.Start(ctx, config); err != nil {
		return nil, err
	}
	s.started.Store(true)
	said := s.agent.Identity()
	w.Run.Describe(api.RunAgent{Program: cmp.Or(program.Preset, said.Name, w.Run.Agent.Program), Version: said.Version, Model: cmp.Or(program.Model, said.Model)})
	return s, nil
}

func (s *session) record(entry api.Entry) {
	s.workspace.Run.Transcript.Add(entry)
	// From here on the session knows its task, and is worth resuming even if the runner is killed.
	if s.started.Load() && entry.Kind != api.EntryNote && !s.readPrompt.Swap(true) {
		s.bookmark()
	}
}

func (s *session) close(wroteToTracker, failed bool) {
	s.agent.Close()
	switch {
	case s.readPrompt.Load() || wroteToTracker:
		s.bookmark()
	case failed:
		// A session that fails before it says a word, as an overfull one does, would fail every time.
		s.workspace.Remember(func(record *checkout.Record) { record.Session = checkout.Session{} })
	}
}

func (s *session) bookmark() {
	mark := s.agent.Bookmark()
	s.workspace.Remember(func(record *checkout.Record) {
		record.Session = checkout.Session{ID: mark.Session, Cost: mark.Cost, Since: s.workspace.Run.StartedAt}
	})
}
