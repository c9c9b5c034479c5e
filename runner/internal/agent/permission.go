package agent

import (
	"context"
	"encoding/json"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

// argumentsWait is how long a request without arguments waits for the update that brings them.
const argumentsWait = 300 * time.Millisecond

// serve answers the agent's requests, of which only permission is offered.
func (s *Session) serve(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	var asked struct {
		Options  []acp.PermissionOption `json:"options"`
		ToolCall json.RawMessage        `json:"toolCall"`
	}
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	// Never "always": the agent would store it and stop asking.
	wanted := s.decide(ctx, asked.ToolCall)
	for _, option := range asked.Options {
		if option.Kind == wanted {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

// decide returns the kind of option to pick, or none if the turn is over.
func (s *Session) decide(ctx context.Context, piece json.RawMessage) acp.PermissionOptionKind {
	defer s.markActive()
	s.mu.Lock()
	t, call := s.turn, s.merge(piece)
	if call.input() == "" && len(call.Content) == 0 {
		s.mu.Unlock()
		time.Sleep(argumentsWait)
		s.mu.Lock()
	}
	request := call.unwrapped().request(s.config.Servers)
	s.mu.Unlock()
	if t == nil {
		return ""
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	allowed := s.config.Permit != nil && s.config.Permit(ctx, request)
	switch {
	case t.ctx.Err() != nil:
		return ""
	case allowed:
		return acp.PermissionOptionKindAllowOnce
	default:
		t.denied.Store(true)
		return acp.PermissionOptionKindRejectOnce
	}
}
