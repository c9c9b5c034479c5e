package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"uix.su/teamboard/api"
)

// Call implements api.Caller. It repeats the call after a lost connection, and
// after unavailable or rate_limited, until ctx ends. A write gets an
// idempotency key unless it has one, so it happens once however often it is sent.
func (s *Socket) Call(ctx context.Context, operation string, in, out any) error {
	params, err := encode(operation, in)
	if err != nil {
		return err
	}
	if needsKey(operation) {
		if params, err = withKey(params); err != nil {
			return fmt.Errorf("the input of %s: %w", operation, err)
		}
	}
	result, err := s.sendUntilAnswered(ctx, operation, params, nil)
	if err != nil {
		return err
	}
	return decode(result, out)
}

// sendUntilAnswered sends one request until it gets a final answer. events, unless nil,
// receives the link's events from that answer on.
func (s *Socket) sendUntilAnswered(ctx context.Context, method string, params json.RawMessage, events chan api.Event) (json.RawMessage, error) {
	pause := s.backoff()
	for {
		l, err := s.current(ctx)
		if err != nil {
			return nil, err
		}
		result, err := l.call(ctx, method, params, events)
		if errors.Is(err, errLinkLost) {
			continue
		}
		switch api.CodeOf(err) {
		case api.CodeUnavailable, api.CodeRateLimited:
			if ended := pause.wait(ctx, err); ended != nil {
				return nil, errors.Join(ended, err)
			}
			continue
		case api.CodeUnauthenticated:
			s.stop(err)
		}
		return result, err
	}
}

// needsKey leaves out the two frequent writes that are harmless to repeat, to
// spare the server a record of each.
func needsKey(operation string) bool {
	spec := api.Lookup(operation)
	return spec != nil && spec.Write && spec != api.RunHeartbeat.Spec && spec != api.RunAppend.Spec
}

func withKey(params json.RawMessage) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(params, &fields); err != nil {
		return nil, err
	}
	if key := string(fields["idempotency_key"]); key != "" && key != `""` && key != "null" {
		return params, nil
	}
	fields["idempotency_key"] = json.RawMessage(`"` + rand.Text() + `"`)
	return marshal(fields)
}
