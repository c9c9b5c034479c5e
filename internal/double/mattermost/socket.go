package mattermost

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// socket is one connection. Like the real server, the double closes one that falls too far behind.
type socket struct {
	events chan map[string]any
	close  context.CancelFunc
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	if s.respond(w, r, func(*http.Request) answer { return answer{} }) {
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithCancel(conn.CloseRead(r.Context()))
	defer cancel()
	client := &socket{events: make(chan map[string]any, 256), close: cancel}
	client.events <- map[string]any{"event": "hello", "data": map[string]string{"server_version": "double"}, "broadcast": map[string]any{"user_id": s.Bot.ID}}
	s.change(func() { s.sockets[client] = true })
	defer s.change(func() { delete(s.sockets, client) })
	for seq := 0; ; seq++ {
		select {
		case <-ctx.Done():
			return
		case event := <-client.events:
			if event["seq"] = seq; wsjson.Write(ctx, conn, event) != nil {
				return
			}
		}
	}
}

// broadcast announces an event about a post. The thing travels as JSON inside a string.
func (s *Server) broadcast(event string, post *Post, name string, thing any) {
	data, _ := json.Marshal(thing) // plain data always marshals
	s.announce(event, post.ChannelID, map[string]string{name: string(data)})
}

// announce tells the bot of an event in a channel that it is in.
func (s *Server) announce(event, channel string, data map[string]string) {
	if !s.channels[channel].hasBot {
		return
	}
	for client := range s.sockets {
		select {
		case client.events <- map[string]any{"event": event, "data": data,
			"broadcast": map[string]any{"omit_users": nil, "user_id": "", "channel_id": channel, "team_id": ""}}:
		default:
			client.close()
		}
	}
}

// DropSockets ends every connection.
func (s *Server) DropSockets() {
	s.change(func() {
		for client := range s.sockets {
			client.close()
		}
		clear(s.sockets)
	})
}

// AwaitSocket waits until the bot is connected.
func (s *Server) AwaitSocket() {
	s.t.Helper()
	s.await("a connection", func() bool { return len(s.sockets) > 0 })
}
