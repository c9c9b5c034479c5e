package agent

import (
	"context"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/internal/words"
)

// opened is what the three ways to open a session answer.
type opened struct {
	SessionID acp.SessionId `json:"sessionId"`
	choices
}

// greeting is the answer to initialize.
type greeting struct {
	ProtocolVersion   int                   `json:"protocolVersion"`
	AgentInfo         *acp.Implementation   `json:"agentInfo"`
	AgentCapabilities acp.AgentCapabilities `json:"agentCapabilities"`
	AuthMethods       []authMethod          `json:"authMethods"`
}

// open shakes hands, and resumes the earlier session or makes a new one.
func (s *Session) open(ctx context.Context) error {
	// No file or terminal capability is offered: the agent acts on its own host.
	hello, err := acp.SendRequest[greeting](s.conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "teamboard-runner", Version: "1"}})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return words.Error("runner.protocol", "agent", hello.ProtocolVersion, "runner", acp.ProtocolVersionNumber)
	}
	s.abilities, s.logins = hello.AgentCapabilities, s.launch.unattended(hello.AuthMethods)
	if hello.AgentInfo != nil {
		s.identity.Name, s.identity.Version = hello.AgentInfo.Name, hello.AgentInfo.Version
	}
	return s.openSession(ctx, s.config.Resume)
}

// Renew leaves the session for an empty one in the same process. Usage goes on counting.
func (s *Session) Renew(ctx context.Context) error {
	if err := s.openSession(ctx, Bookmark{}); err != nil {
		return s.failure(ctx, err)
	}
	return nil
}

func (s *Session) openSession(ctx context.Context, earlier Bookmark) error {
	servers, err := s.describeServers(ctx)
	if err != nil {
		return err
	}
	params := map[string]any{"cwd": s.config.Dir, "mcpServers": servers}
	if meta := s.launch.settings.Meta; meta != nil {
		params["_meta"] = meta
	}
	var session opened
	if session, s.resumed = s.resume(ctx, acp.SessionId(earlier.Session), params); !s.resumed {
		earlier.Cost = 0
		if session, err = s.signedIn(ctx, acp.AgentMethodSessionNew, params); err != nil {
			return err
		}
	}
	s.identity.Model = session.model()
	s.mu.Lock()
	s.id, s.meter = session.SessionID, meter{usage: s.meter.usage, total: earlier.Cost}
	s.mu.Unlock()
	mode, err := s.askingMode(session.choices)
	if err != nil {
		return err
	}
	return s.choose(ctx, session.choices, mode)
}

func (s *Session) resume(ctx context.Context, id acp.SessionId, params map[string]any) (opened, bool) {
	method := acp.AgentMethodSessionResume
	if s.abilities.SessionCapabilities.Resume == nil {
		method = acp.AgentMethodSessionLoad
	}
	if id == "" || method == acp.AgentMethodSessionLoad && !s.abilities.LoadSession {
		return opened{}, false
	}
	params["sessionId"] = id
	defer delete(params, "sessionId")
	session, err := s.signedIn(ctx, method, params)
	if err != nil {
		s.note("The earlier session could not be resumed: " + describe(err))
		return opened{}, false
	}
	session.SessionID = id
	return session, true
}
