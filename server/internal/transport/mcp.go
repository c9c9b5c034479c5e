package transport

import (
	"context"
	"encoding/json"
	"net/http"

	"uix.su/teamboard/mcp"
	"uix.su/teamboard/server/internal/call"
)

// mcpHandler takes tokens only, since no page of ours speaks MCP. A request
// counts once against the rate limit, however many operations it makes.
func (t *Transport) mcpHandler() http.Handler {
	tools := mcp.New(mcp.Options{Trailer: mcp.Unread, Instructions: mcp.Rules()})
	return tools.Handler(func(r *http.Request) (mcp.Session, error) {
		token := bearer(r)
		actor, err := t.pipeline.Authenticate(r.Context(), token)
		if err == nil {
			t.presence.Touch(actor.Name, call.MCP)
			err = t.callRates.spend(actor.Name)
		}
		return mcp.Session{Caller: mcpCaller{t, actor.Name, token}, Level: actor.Level}, err
	})
}

type mcpCaller struct {
	transport     *Transport
	member, token string
}

func (c mcpCaller) Call(ctx context.Context, operation string, in, out any) error {
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	if err := c.transport.callQuota.acquire(c.member); err != nil {
		return err
	}
	defer c.transport.callQuota.release(c.member)
	result, err := c.transport.perform(ctx, c.member, call.Request{Token: c.token, Operation: operation, Input: input, Transport: call.MCP})
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(result, out)
}
