// Package agent drives one ACP agent process with one session. A process
// serves a single run, because MCP servers leak between its sessions.
package agent

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/sandbox"
)

// Server is an MCP server that the agent is given.
type Server = preset.Server

// Bearer returns the Headers by which a Server is shown a token.
func Bearer(token string) map[string]string {
	return map[string]string{"Authorization": "Bearer " + token}
}

// Config describes an agent and its session.
type Config struct {
	// Preset names the agent program. Command replaces its command, or stands alone.
	Preset  string
	Command []string
	Dir     string
	// Env holds NAME=value pairs, added to a minimal environment.
	Env     []string
	SSH     *process.SSH
	Sandbox *sandbox.Policy

	Model, Mode, Reasoning string
	Servers                []Server
	// MayActUnasked accepts a version of the preset's program that cannot be made to ask.
	MayActUnasked bool
	// Resume names an earlier session. If that is gone, a new one opens.
	Resume Bookmark

	// OnEntry receives the transcript, and OnUsage this process's total so
	// far. They are called one at a time, and the agent waits for them.
	OnEntry func(api.Entry)
	OnUsage func(api.Usage)
	// Permit answers a permission request, and may wait for a person until
	// its context ends. Without it every request is denied.
	Permit func(context.Context, access.Request) bool
}

// Bookmark is what to keep of a session in order to resume it.
type Bookmark struct {
	Session string `json:"session"`
	// Cost is the session's running total, as the agent last gave it.
	Cost float64 `json:"cost,omitempty"`
}

// Session is a running agent.
type Session struct {
	config    Config
	launch    *launch
	process   *process.Process
	conn      *acp.Connection
	stderr    process.Tail
	readDone  chan struct{}
	abilities acp.AgentCapabilities
	identity  Identity
	// logins are the sign-in methods that are left to try.
	logins  []string
	resumed bool

	// reporting orders the calls of OnEntry and OnUsage. It is taken before mu.
	reporting sync.Mutex

	mu         sync.Mutex
	id         acp.SessionId
	turn       *turn
	tools      map[string]*toolCall
	meter      meter
	lastActive time.Time
	unreadable int
}

// Start starts the agent and opens its session, without calling a model.
// ctx bounds only the start; Close ends the agent.
func Start(ctx context.Context, config Config) (*Session, error) {
	for attempt := 1; ; attempt++ {
		s, err := start(ctx, config)
		// The ports on an SSH host are picked blind, and one may be taken.
		if err == nil || attempt == 3 || !portTaken(err) {
			return s, err
		}
	}
}

func start(ctx context.Context, config Config) (*Session, error) {
	l, err := prepare(config)
	if err != nil {
		return nil, err
	}
	s := &Session{config: config, launch: l, stderr: process.Tail{Max: 2000}, readDone: make(chan struct{}),
		tools: map[string]*toolCall{}, lastActive: time.Now()}
	stdin, toAgent := io.Pipe()
	fromAgent, stdout := io.Pipe()
	l.command.Stdin, l.command.Stdout, l.command.Stderr = stdin, stdout, &s.stderr
	if s.process, err = process.Start(l.command); err != nil {
		return nil, l.explain(err)
	}
	go func() {
		<-s.process.Done()
		_ = stdin.Close()
		_ = stdout.Close()
	}()
	fromFilter, toSDK := io.Pipe()
	s.conn = acp.NewConnection(s.serve, toAgent, fromFilter)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-s.conn.Done()
		_ = fromFilter.Close()
	}()
	go s.read(fromAgent, toSDK)

	if err := s.open(ctx); err != nil {
		err = l.explain(s.failure(ctx, err))
		s.Close()
		return nil, err
	}
	return s, nil
}

// Resumed reports whether the session remembers the one in Config.Resume.
func (s *Session) Resumed() bool { return s.resumed }

// Bookmark returns what a later Config.Resume needs.
func (s *Session) Bookmark() Bookmark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Bookmark{Session: string(s.id), Cost: s.meter.total}
}

// LastActive is when the agent last spoke, or was last prompted or answered.
func (s *Session) LastActive() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastActive
}

// Usage is what this process has spent.
func (s *Session) Usage() api.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.meter.usage
}

// Close ends the agent and every process that it started. No entry follows it.
func (s *Session) Close() {
	s.process.Stop()
	<-s.readDone
}

func (s *Session) emit(entry api.Entry) {
	if s.config.OnEntry == nil {
		return
	}
	entry.Text, entry.Input, entry.Output = clip(entry.Text, maxText), clip(entry.Input, maxDetail), clip(entry.Output, maxDetail)
	entry.ID, entry.Status, entry.At = clip(entry.ID, 250), clip(entry.Status, 40), time.Now()
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.config.OnEntry(entry)
}

func (s *Session) note(text string) { s.emit(api.Entry{Kind: api.EntryNote, Text: text}) }
