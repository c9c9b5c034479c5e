package conversation

import (
	"cmp"
	"context"
	"sync/atomic"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
	// usedTools says that the session holds more than its prompts.
	usedTools atomic.Bool
	// renewed says that what the run wrote to the tracker may be an earlier session's doing.
	renewed bool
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
	config.Servers = append(config.Servers, agent.Server{Name: tools.ServerName, URL: endpoint.URL, Headers: agent.Bearer(w.Run.ToolToken),
		Tools: endpoint.Tools})
	config.Resume = agent.Bookmark{Session: earlier.ID, Cost: earlier.Cost}
	config.OnEntry, config.OnUsage, config.Permit = s.record, w.Run.Transcript.SetUsage, gate.Permit

	ctx, cancel := startTimeout(ctx)
	defer cancel()
	if s.agent, err = agent.Start(ctx, config); err != nil {
		return nil, err
	}
	s.started.Store(true)
	said := s.agent.Identity()
	w.Run.Describe(api.RunAgent{Program: cmp.Or(program.Preset, said.Name, w.Run.Agent.Program), Version: said.Version, Model: cmp.Or(program.Model, said.Model)})
	return s, nil
}

func startTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, host.StartTimeout, words.Error("runner.no_answer_within", "time", host.StartTimeout))
}

func (s *session) record(entry api.Entry) {
	s.workspace.Run.Transcript.Add(entry)
	if entry.Kind == api.EntryTool {
		s.usedTools.Store(true)
	}
	// From here on the session knows its task, and is worth resuming even if the runner is killed.
	if s.started.Load() && entry.Kind != api.EntryNote && !s.readPrompt.Swap(true) {
		s.bookmark()
	}
}

// outgrown reports whether a new session would start with less than this one holds.
func (s *session) outgrown() bool { return s.agent.Resumed() || s.usedTools.Load() }

// renew leaves a full session for an empty one.
func (s *session) renew(ctx context.Context) error {
	s.forget()
	s.renewed = true
	s.readPrompt.Store(false)
	s.usedTools.Store(false)
	ctx, cancel := startTimeout(ctx)
	defer cancel()
	if err := s.agent.Renew(ctx); err != nil {
		return words.Error("runner.new_session", "cause", err)
	}
	return nil
}

func (s *session) close(wroteToTracker, failed, full bool) {
	s.agent.Close()
	switch {
	case full:
		s.forget()
	case s.readPrompt.Load() || wroteToTracker && !s.renewed:
		s.bookmark()
	case failed:
		// A session that fails before it says a word may be full in words that are not known, and would fail every time.
		s.forget()
	}
}

func (s *session) forget() {
	s.workspace.Remember(func(record *checkout.Record) { record.Session = checkout.Session{} })
}

func (s *session) bookmark() {
	mark := s.agent.Bookmark()
	s.workspace.Remember(func(record *checkout.Record) {
		record.Session = checkout.Session{ID: mark.Session, Cost: mark.Cost, Since: s.workspace.Run.StartedAt}
	})
}
