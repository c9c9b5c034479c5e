package transport

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/probe"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// Close codes of our own: 4000 plus the HTTP status that means the same.
const (
	closeUnauthenticated websocket.StatusCode = 4000 + http.StatusUnauthorized
	closeResync          websocket.StatusCode = 4000 + http.StatusConflict
)

const (
	// maxFrameBytes lies well above the request limit, so that a call which is
	// too large gets an answer that says so.
	maxFrameBytes = 4 * api.MaxRequestBytes
	// pagesAtOnce bounds the pages that one socket has in memory, from their reading until they are sent.
	pagesAtOnce = 8
	// closeTimeout is how long a peer has to answer a close frame.
	closeTimeout = time.Second
)

// socket is one WebSocket. At rest it has one goroutine that reads, one for each
// of its subscription and its watch, and a timer; it makes no queries.
type socket struct {
	*Transport
	conn          *websocket.Conn
	id            string
	member, token string
	reader        words.Reader
	// ctx ends with the connection; cut ends both at once.
	ctx context.Context
	cut context.CancelFunc

	actor    atomic.Pointer[call.Actor]
	checking sync.Mutex // held through a check of the token
	checked  int64      // the last event that a check has taken into account

	missed  atomic.Int32 // pings since the peer last sent anything
	closing atomic.Bool
	tasks   sync.WaitGroup // the subscription and the watch
	pages   chan struct{}  // has a place for each of pagesAtOnce

	mu      sync.Mutex
	calls   sync.WaitGroup                 // added to under mu, until stopped
	stopped bool                           // takes no more calls
	waiting map[string]*context.CancelFunc // by id

	// Only the reading goroutine uses these.
	unsubscribe func()
	watching    bool
}

func (t *Transport) openSocket(c echo.Context) error {
	r, changes := c.Request(), t.sockets.lastChange.Load()
	if r.Header.Get(probe.Header) != "" {
		return t.answerProbe(c)
	}
	req, _, err := t.identify(r)
	if err != nil {
		return err
	}
	actor, err := t.pipeline.Authenticate(r.Context(), req.Token)
	if err != nil {
		return err
	}
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return words.Refuse(api.CodeInvalid, "request.needs_upgrade")
	}
	if err := t.callRates.spend(actor.Name); err != nil {
		return err
	}
	if err := t.socketQuota.acquire(actor.Name); err != nil {
		return err
	}
	s := &socket{Transport: t, id: c.Response().Header().Get(echo.HeaderXRequestID), member: actor.Name, token: req.Token, reader: t.reader(r)}
	s.pages = make(chan struct{}, pagesAtOnce)
	s.actor.Store(&actor)
	// Counted before the hijack, after which a shutdown no longer waits for the request.
	t.sockets.running.Add(1)
	// identify has checked the origin wherever it matters.
	s.conn, err = websocket.Accept(c.Response(), r, &websocket.AcceptOptions{
		InsecureSkipVerify: true,
		OnPingReceived:     func(context.Context, []byte) bool { s.heard(); return true },
		OnPongReceived:     func(context.Context, []byte) { s.heard() },
	})
	if err != nil {
		s.release()
		return nil // Accept has answered.
	}
	s.conn.SetReadLimit(maxFrameBytes)
	s.ctx, s.cut = context.WithCancel(withRequestID(t.life, s.id))
	// A goroutine of its own lets the request's buffers and deep stack go.
	go s.run(changes, isTrial(r))
	return nil
}

func (s *socket) release() {
	s.socketQuota.release(s.member)
	s.sockets.running.Done()
}

// run serves the socket. changes is the last change to a member before its token was checked.
func (s *socket) run(changes int64, trial bool) {
	defer s.release()
	s.sockets.add(s)
	defer s.sockets.remove(s)
	if now := s.sockets.lastChange.Load(); now != changes {
		s.recheck(now)
	}
	defer context.AfterFunc(s.draining, func() {
		s.finishCalls()
		s.close(websocket.StatusGoingAway, "the server is stopping")
	})()
	// The reader may be stuck in a write when the socket is cut.
	context.AfterFunc(s.ctx, func() { _ = s.conn.CloseNow() })
	if !trial {
		s.heard()
	}
	time.AfterFunc(s.pipeline.Settings.Heartbeat, s.ping)
	for {
		_, frame, err := s.conn.Read(s.ctx)
		if err != nil {
			break
		}
		s.missed.Store(0)
		s.dispatch(frame)
	}
	s.cut()
	s.finishCalls()
	s.tasks.Wait()
}

func (s *socket) heard() {
	s.missed.Store(0)
	s.presence.Touch(s.member, call.Socket)
}

// ping ends a socket whose peer has missed two pings. That also removes a reader
// who has fallen far behind, since the pings queue behind its events.
func (s *socket) ping() {
	if s.ctx.Err() != nil {
		return
	}
	if s.missed.Add(1) > 2 {
		s.close(websocket.StatusPolicyViolation, "two pings went unanswered")
		return
	}
	time.AfterFunc(s.pipeline.Settings.Heartbeat, s.ping)
	if s.actor.Load().Session {
		// A session expires with no event.
		if _, err := s.pipeline.Identify(s.ctx, s.token); api.CodeOf(err) == api.CodeUnauthenticated {
			s.close(closeUnauthenticated, "the session has ended")
		}
	}
	// The library drops a connection whose ping it cannot write in time; OnPongReceived sees the answer.
	ctx, cancel := context.WithTimeout(s.ctx, max(2*s.pipeline.Settings.Heartbeat, 5*time.Second))
	defer cancel()
	_ = s.conn.Ping(ctx)
}

// send needs no context: pacedConn bounds the write, and cut closes the connection under it.
func (s *socket) send(frame []byte) {
	if s.conn.Write(context.Background(), websocket.MessageText, frame) != nil && !s.closing.Load() {
		s.cut()
	}
}

// close says why the socket ends, and does not wait.
func (s *socket) close(code websocket.StatusCode, reason string) {
	if s.closing.Swap(true) {
		return
	}
	s.log.DebugContext(s.ctx, "closing a socket", "member", s.member, "reason", reason)
	time.AfterFunc(closeTimeout, s.cut)
	go func() { _ = s.conn.Close(code, reason) }()
}
