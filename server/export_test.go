package server

import (
	"context"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// Alone lets the owner call a server that serves nobody else and does no background work, and counts the round trips that fn causes.
func Alone(ctx context.Context, config Config, fn func(owner api.Caller)) (trips int64, err error) {
	s, err := New(ctx, config)
	if err != nil {
		return 0, err
	}
	defer s.pipeline.DB.Close()
	defer func() { err = errors.Join(err, s.listener.Close()) }()
	before := s.pipeline.DB.Queries()
	fn(s.pipeline.Caller(config.OwnerToken, call.HTTP))
	return s.pipeline.DB.Queries() - before, nil
}
