package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"uix.su/teamboard/api"
)

const (
	dialTimeout  = 30 * time.Second
	writeTimeout = time.Minute
	// maxAnswerBytes holds a full page of the longest messages.
	maxAnswerBytes = 2 * api.MaxLimit * api.MaxTextBytes
)

// errLinkLost means that a request may or may not have been carried out.
var errLinkLost = errors.New("the connection was lost")

// link is one WebSocket connection of a Socket.
type link struct {
	conn   *websocket.Conn
	broken atomic.Bool
	lastID atomic.Int64

	mu      sync.Mutex
	pending map[int64]waiter // nil once the link has ended

	// events is the queue of the link's subscription. Only read touches it.
	events chan api.Event
}

type waiter struct {
	answer chan frame
	events chan api.Event
}

// frame is a JSON-RPC 2.0 message.
type frame struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      int64           `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *struct {
		Message string     `json:"message"`
		Data    *api.Error `json:"data"`
	} `json:"error,omitempty"`
}

func (c *Client) dialLink(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, resp, err := websocket.Dial(ctx, c.url+"/api/v1/ws", &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.header()})
	if err != nil {
		if resp != nil && resp.Body != nil && resp.StatusCode != http.StatusSwitchingProtocols {
			return nil, c.refusal(resp)
		}
		return nil, err
	}
	conn.SetReadLimit(maxAnswerBytes)
	return &link{conn: conn, pending: map[int64]waiter{}}, nil
}

func (l *link) call(ctx context.Context, method string, params json.RawMessage, events chan api.Event) (json.RawMessage, error) {
	// The server drops a link that sends far too much, and a repeat would too.
	if len(params) > api.MaxRequestBytes {
		return nil, api.Errorf(api.CodeTooLarge, "the input of %s is over %d bytes; send less at once", method, api.MaxRequestBytes)
	}
	id, w := l.lastID.Add(1), waiter{answer: make(chan frame, 1), events: events}
	if !l.addWaiter(id, w) {
		return nil, errLinkLost
	}
	if err := l.write(frame{ID: id, Method: method, Params: params}); err != nil {
		return nil, err
	}
	select {
	case answer, ok := <-w.answer:
		switch {
		case !ok:
			return nil, errLinkLost
		case answer.Error == nil:
			return answer.Result, nil
		case answer.Error.Data != nil:
			return nil, answer.Error.Data
		}
		return nil, fmt.Errorf("%s: %s", method, answer.Error.Message)
	case <-ctx.Done():
		// Otherwise a waiting task.take would go on, and take a task for nobody.
		l.takeWaiter(id)
		_ = l.write(frame{Method: api.NotifyCancel, Params: fmt.Appendf(nil, `{"id":%d}`, id)})
		return nil, ctx.Err()
	}
}

func (l *link) addWaiter(id int64, w waiter) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		return false
	}
	l.pending[id] = w
	return true
}

func (l *link) takeWaiter(id int64) (waiter, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w, ok := l.pending[id]
	delete(l.pending, id)
	return w, ok
}

// write ignores the caller's context, because a write that is cut short ends
// the connection for every caller.
func (l *link) write(f frame) error {
	f.JSONRPC = "2.0"
	data, err := marshal(f)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if l.conn.Write(ctx, websocket.MessageText, data) != nil {
		l.drop()
		return errLinkLost
	}
	return nil
}

// read dispatches frames until the link breaks. It never waits for a consumer,
// so one that makes calls between events cannot block its own answers.
func (l *link) read(onActivity func(api.Activity)) error {
	defer l.end()
	for {
		_, data, err := l.conn.Read(context.Background())
		if err != nil {
			return err
		}
		var f frame
		if err := decode(data, &f); err != nil {
			return err
		}
		switch f.Method {
		case "":
			l.answer(f)
		case api.NotifyEvent:
			err = l.queue(f.Params)
		case api.NotifyActivity:
			var activity api.Activity
			if err = decode(f.Params, &activity); err == nil {
				onActivity(activity)
			}
		}
		if err != nil {
			return err
		}
	}
}

// answer also switches queues, since the answer to event.subscribe is the exact
// border between the old subscription's events and the new one's.
func (l *link) answer(f frame) {
	w, ok := l.takeWaiter(f.ID)
	if !ok {
		return
	}
	if w.events != nil && f.Error == nil {
		l.switchQueue(w.events)
	}
	w.answer <- f
}

// queue closes a full queue: its reader then asks again for what was dropped.
func (l *link) queue(params json.RawMessage) error {
	if l.events == nil {
		return nil
	}
	var event api.Event
	if err := decode(params, &event); err != nil {
		return err
	}
	select {
	case l.events <- event:
	default:
		l.switchQueue(nil)
	}
	return nil
}

func (l *link) switchQueue(next chan api.Event) {
	if l.events != nil {
		close(l.events)
	}
	l.events = next
}

func (l *link) end() {
	l.drop()
	l.switchQueue(nil)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.pending {
		close(w.answer)
	}
	l.pending = nil
}

// keepAlive drops the link when ctx ends, or when the server has gone silent.
func (l *link) keepAlive(ctx context.Context, interval time.Duration) {
	defer l.drop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		pingCtx, cancel := context.WithTimeout(ctx, interval)
		err := l.conn.Ping(pingCtx)
		cancel()
		if err != nil {
			return
		}
	}
}

func (l *link) drop() {
	l.broken.Store(true)
	_ = l.conn.CloseNow()
}
