package mattermost

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

const (
	pingEvery = 20 * time.Second
	// maxEventBytes holds a post whose props are as large as they may be.
	maxEventBytes = 16 << 20
)

// socket only learns in which channels something has happened. What it was is read through
// the REST API, in the same way as after a lost connection.
//
// The official client's socket is not used: it cannot be cancelled while it dials, and can panic if closed during a ping.
type socket struct {
	close context.CancelFunc
	// news is signalled when a channel has changed, and ended is closed with the connection.
	news, ended chan struct{}

	mu      sync.Mutex
	changed map[string]bool
	// heardAt is when the connection was last known to work.
	heardAt time.Time
}

// dial returns once the server has said hello, from when on it sends every event.
func (s *service) dial(ctx context.Context) (*socket, error) {
	conn, response, err := websocket.Dial(ctx, s.client.APIURL+"/websocket", &websocket.DialOptions{
		HTTPClient: s.client.HTTPClient, HTTPHeader: http.Header{"Authorization": {"Bearer " + s.client.AuthToken}}})
	if err != nil {
		err = s.classify(model.BuildResponse(response), err)
		if _, busy := errors.AsType[*mirror.BusyError](err); !busy {
			err = fmt.Errorf("open the WebSocket, which a proxy must let through: %w", err)
		}
		return nil, err
	}
	conn.SetReadLimit(maxEventBytes)
	if _, _, err := conn.Read(ctx); err != nil {
		_ = conn.CloseNow()
		return nil, fmt.Errorf("wait for the WebSocket's hello: %w", err)
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	w := &socket{close: cancel, news: make(chan struct{}, 1), ended: make(chan struct{}), changed: map[string]bool{}, heardAt: time.Now()}
	go w.ping(life, conn)
	go func() {
		defer close(w.ended)
		defer cancel()
		if err := w.listen(life, conn); life.Err() == nil {
			s.log.Info("the connection to Mattermost has ended", "reason", err)
		}
		_ = conn.CloseNow()
	}()
	return w, nil
}

func (w *socket) listen(ctx context.Context, conn *websocket.Conn) error {
	for {
		_, data, err := conn.Read(ctx)
		if err != nil {
			return err
		}
		event, err := model.WebSocketEventFromJSON(bytes.NewReader(data))
		if err != nil || event.GetBroadcast() == nil {
			continue
		}
		switch event.EventType() {
		case model.WebsocketEventPosted, model.WebsocketEventPostEdited, model.WebsocketEventPostDeleted, model.WebsocketEventReactionAdded,
			model.WebsocketEventUserAdded:
			w.heard(event.GetBroadcast().ChannelId)
		}
	}
}

// ping ends a connection that has died without a word.
func (w *socket) ping(ctx context.Context, conn *websocket.Conn) {
	defer w.close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		attempt, cancel := context.WithTimeout(ctx, pingEvery)
		err := conn.Ping(attempt)
		if cancel(); err != nil {
			return
		}
		w.heard("")
	}
}

func (w *socket) heard(channel string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.heardAt = time.Now(); channel == "" {
		return
	}
	w.changed[channel] = true
	select {
	case w.news <- struct{}{}:
	default:
	}
}

// take returns the channels that have changed since the last call, and until when that list is complete.
func (w *socket) take() (channels []string, until time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	channels = slices.Collect(maps.Keys(w.changed))
	clear(w.changed)
	return channels, w.heardAt
}
