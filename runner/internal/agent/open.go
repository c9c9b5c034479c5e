package agent

import (
	"cmp"
	"context"
	"fmt"

	acp "github.com/coder/acp-go-sdk"
)

// opened is what the three ways to open a session answer.
type opened struct {
	SessionID acp.SessionId `json:"sessionId"`
	choices
}

// open shakes hands, and resumes the earlier session or makes a new one.
func (s *Session) open(ctx context.Context, l *launch) error {
	// No file or terminal capability is offered: the agent acts on its own host.
	hello, err := acp.SendRequest[acp.InitializeResponse](s.conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "teamboard-runner", Version: "1"}})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks ACP version %d, and the runner %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	s.abilities = hello.AgentCapabilities
	servers, err := s.describeServers(l)
	if err != nil {
		return err
	}
	params := map[string]any{"cwd": s.config.Dir, "mcpServers": servers}
	if l.settings.Meta != nil {
		params["_meta"] = l.settings.Meta
	}
	session := s.resume(ctx, params)
	if !s.resumed {
		if session, err = acp.SendRequest[opened](s.conn, ctx, acp.AgentMethodSessionNew, params); err != nil {
			return err
		}
	}
	s.identity = identify(hello.AgentInfo, session.choices)
	s.mu.Lock()
	s.id = session.SessionID
	if s.resumed {
		s.meter.total = s.config.Resume.Cost
	}
	s.mu.Unlock()
	return s.choose(ctx, session.choices, cmp.Or(s.config.Mode, l.preset.Mode))
}

func (s *Session) resume(ctx context.Context, params map[string]any) opened {
	id, method := acp.SessionId(s.config.Resume.Session), acp.AgentMethodSessionResume
	if s.abilities.SessionCapabilities.Resume == nil {
		method = acp.AgentMethodSessionLoad
	}
	if id == "" || method == acp.AgentMethodSessionLoad && !s.abilities.LoadSession {
		return opened{}
	}
	params["sessionId"] = id
	defer delete(params, "sessionId")
	session, err := acp.SendRequest[opened](s.conn, ctx, method, params)
	if err != nil {
		s.note("The earlier session could not be resumed: " + describe(err))
		return opened{}
	}
	s.resumed, session.SessionID = true, id
	return session
}

func (s *Session) describeServers(l *launch) ([]acp.McpServer, error) {
	described := []acp.McpServer{}
	if l.settings.HasServers {
		return described, nil
	}
	for _, server := range l.servers {
		if len(server.Command) > 0 {
			stdio := &acp.McpServerStdio{Name: server.Name, Command: server.Command[0], Args: server.Command[1:], Env: []acp.EnvVariable{}}
			for name, value := range server.Env {
				stdio.Env = append(stdio.Env, acp.EnvVariable{Name: name, Value: value})
			}
			described = append(described, acp.McpServer{Stdio: stdio})
			continue
		}
		if !s.abilities.McpCapabilities.Http {
			return nil, fmt.Errorf("the agent cannot use MCP over HTTP, which the server %q needs", server.Name)
		}
		http := &acp.McpServerHttpInline{Type: "http", Name: server.Name, Url: server.URL, Headers: []acp.HttpHeader{}}
		for name, value := range server.Headers {
			http.Headers = append(http.Headers, acp.HttpHeader{Name: name, Value: value})
		}
		described = append(described, acp.McpServer{Http: http})
	}
	return described, nil
}
