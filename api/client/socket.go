package client

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"uix.su/teamboard/api"
)

// ErrClosed is the error of a Socket after Close.
var ErrClosed = errors.New("the socket is closed")

// SocketOptions tune a Socket. The zero value is ready to use.
type SocketOptions struct {
	// KeepTrying makes Dial wait for a server that is away, instead of failing.
	KeepTrying bool
	// OnConnect runs in its own goroutine after each connection, the first too.
	// ctx ends with that connection. It may call the socket, but not Close.
	OnConnect func(ctx context.Context, s *Socket)
	// OnDisconnect is told of each lost connection and each failed attempt. It must not block.
	OnDisconnect func(err error)
	// MinBackoff (100 ms) doubles up to MaxBackoff (10 s) between attempts.
	MinBackoff, MaxBackoff time.Duration
	// PingInterval (20 s) is how often a link is tested, and how long the test may take.
	PingInterval time.Duration
}

// Socket calls operations over a WebSocket that reconnects by itself, until it
// is closed or its token stops working. It is safe for concurrent use.
type Socket struct {
	client *Client
	opts   SocketOptions
	life   context.Context
	stop   context.CancelCauseFunc
	group  sync.WaitGroup

	mu           sync.Mutex
	link         *link
	relinked     chan struct{} // closed when link is replaced
	subscription *Subscription
	activity     chan api.Activity // nil until Watch
}

// Dial opens a Socket. ctx bounds only the first connection.
func (c *Client) Dial(ctx context.Context, opts SocketOptions) (*Socket, error) {
	opts.MinBackoff = cmp.Or(opts.MinBackoff, 100*time.Millisecond)
	opts.MaxBackoff = max(cmp.Or(opts.MaxBackoff, 10*time.Second), opts.MinBackoff)
	opts.PingInterval = cmp.Or(opts.PingInterval, 20*time.Second)
	if opts.OnDisconnect == nil {
		opts.OnDisconnect = func(error) {}
	}
	s := &Socket{client: c, opts: opts, relinked: make(chan struct{})}
	first, err := s.connect(ctx, opts.KeepTrying)
	if err != nil {
		return nil, err
	}
	s.life, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	s.group.Go(func() { s.maintain(first) })
	return s, nil
}

// Close ends the socket, fails its calls with ErrClosed, and waits for its goroutines.
func (s *Socket) Close() error {
	s.stop(ErrClosed)
	s.group.Wait()
	return nil
}

// Done is closed when the socket has stopped for good.
func (s *Socket) Done() <-chan struct{} { return s.life.Done() }

// Err says why the socket has stopped: ErrClosed, or an unauthenticated
// *api.Error. It is nil until then.
func (s *Socket) Err() error { return context.Cause(s.life) }

// maintain serves one link after another.
func (s *Socket) maintain(l *link) {
	pause := s.backoff()
	for {
		began := time.Now()
		err := s.serve(l)
		if s.life.Err() != nil {
			return
		}
		s.opts.OnDisconnect(err)
		// A server that accepts and then drops each link must not be hammered.
		if time.Since(began) > s.opts.MaxBackoff {
			pause = s.backoff()
		}
		if pause.wait(s.life, nil) != nil {
			return
		}
		if l, err = s.connect(s.life, true); err != nil {
			s.stop(err)
			return
		}
	}
}

func (s *Socket) connect(ctx context.Context, keepTrying bool) (*link, error) {
	pause := s.backoff()
	for {
		l, err := s.client.dialLink(ctx)
		if err == nil || !keepTrying || ctx.Err() != nil || api.CodeOf(err) == api.CodeUnauthenticated {
			return l, err
		}
		s.opts.OnDisconnect(err)
		if ended := pause.wait(ctx, err); ended != nil {
			return nil, errors.Join(ended, err)
		}
	}
}

// serve offers l to callers and reads it until it breaks.
func (s *Socket) serve(l *link) error {
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()

	s.mu.Lock()
	s.link = l
	close(s.relinked)
	s.relinked = make(chan struct{})
	watching := s.activity != nil
	s.mu.Unlock()

	s.group.Go(func() { l.keepAlive(ctx, s.opts.PingInterval) })
	if watching {
		// This fails only when the link has, and the next link asks again.
		s.group.Go(func() { _ = s.Call(ctx, api.RunWatch.Name, nil, nil) })
	}
	if s.opts.OnConnect != nil {
		s.group.Go(func() { s.opts.OnConnect(ctx, s) })
	}
	return l.read(s.notifyActivity)
}

// current waits for a link that is not known to be broken.
func (s *Socket) current(ctx context.Context) (*link, error) {
	for {
		if err := cmp.Or(s.Err(), ctx.Err()); err != nil {
			return nil, err
		}
		s.mu.Lock()
		l, relinked := s.link, s.relinked
		s.mu.Unlock()
		if l != nil && !l.broken.Load() {
			return l, nil
		}
		select {
		case <-relinked:
		case <-ctx.Done():
		case <-s.life.Done():
		}
	}
}

type backoff struct {
	next, limit time.Duration
	stopped     <-chan struct{}
}

func (s *Socket) backoff() backoff {
	b := backoff{next: s.opts.MinBackoff, limit: s.opts.MaxBackoff}
	if s.life != nil {
		b.stopped = s.life.Done()
	}
	return b
}

// wait pauses, with jitter, for at least as long as the refusal asks.
func (b *backoff) wait(ctx context.Context, refusal error) error {
	pause := b.next/2 + rand.N(b.next/2+1)
	b.next = min(2*b.next, b.limit)
	if problem, ok := errors.AsType[*api.Error](refusal); ok {
		pause += time.Duration(problem.RetryAfter) * time.Second
	}
	select {
	case <-time.After(pause):
	case <-b.stopped:
	case <-ctx.Done():
	}
	return ctx.Err()
}
