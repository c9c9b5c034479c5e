package servertest

import (
	"context"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// follow passes the events after a seq to done, until it returns true.
func (s *Server) follow(after int64, done func(api.Event) bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	socket, err := s.Owner.Dial(ctx, client.SocketOptions{})
	require.NoError(s.t, err)
	defer socket.Close()
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{After: &after})
	require.NoError(s.t, err)
	for {
		event, err := events.Next(ctx)
		if err != nil {
			s.logRecent()
		}
		require.NoError(s.t, err, "the awaited event did not come")
		if done(event) {
			return
		}
	}
}

func (s *Server) logRecent() {
	for _, e := range Do(s.t, s.Owner, api.EventList, api.EventListInput{Page: api.Page{Limit: 20}}).Items {
		switch d := e.Data; {
		case d.Run != nil:
			s.t.Log(e.Seq, e.Type, e.Task, d.Run.Member, d.Run.Kind, d.Run.EndReason, d.Run.Reason)
		case d.Task != nil:
			s.t.Log(e.Seq, e.Type, e.Task, d.Task.Status, d.Task.WaitingFor)
		default:
			s.t.Log(e.Seq, e.Type, e.Task, e.Actor, d.Text)
		}
	}
}
