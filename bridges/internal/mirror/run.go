package mirror

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// Config connects a chat service to the tracker.
type Config struct {
	// Name is the service's prefix in identities, such as "telegram".
	Name    string
	Service Service
	Limits  Limits
	Dialect Dialect
	// SavesCursor keeps Poll's cursor in the tracker, for a service that does not remember what was confirmed.
	SavesCursor bool
	// Room, unless empty, is used without a set-up code.
	Room    string
	Tracker *client.Client
	Logger  *slog.Logger
	// Second scales pauses and back-off, so that a test can run faster than life.
	Second time.Duration
}

// Run mirrors the chat until ctx ends, until the tracker refuses its token, or until the service refuses one that
// it has never taken. A token that has worked may work again, as when a bot is turned back on.
// While another instance holds the lease, it stands by.
func Run(ctx context.Context, cfg Config) error {
	err := run(ctx, cfg)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func run(ctx context.Context, cfg Config) error {
	socket, err := cfg.Tracker.Dial(ctx, client.SocketOptions{KeepTrying: true, OnDisconnect: func(err error) {
		cfg.Logger.Warn("cannot reach the tracker", "error", err)
	}})
	if err != nil {
		return fmt.Errorf("connect to the tracker: %w", err)
	}
	defer func() { _ = socket.Close() }()
	me, err := api.MemberMe.Call(ctx, socket, api.Empty{})
	if err != nil {
		return err
	}
	if me.Kind != api.KindBridge || !me.Level.AtLeast(api.LevelWorker) {
		return fmt.Errorf("the token is %s's: give the bridge a member of its own, of kind bridge and level manager", me.Name)
	}
	pace, standingBy, accepted := newPace(cfg.Limits), false, false
	for {
		s := &session{Config: cfg, socket: socket, name: me.Name, instance: rand.Text(), pace: pace,
			turn: make(chan struct{}, 1), newEvents: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
		err := s.run(ctx)
		lost := api.CodeOf(err) == api.CodeLeaseLost
		refused, pause := errors.Is(err, ErrUnauthorized), 2*cfg.Second
		accepted = accepted || s.health.accepted
		switch {
		case ctx.Err() != nil, refused && !accepted, socket.Err() != nil:
			return err
		case refused:
			pause = 30 * cfg.Second
		case !lost:
			cfg.Logger.Warn("the bridge starts again", "reason", err)
		case !standingBy:
			cfg.Logger.Info("this instance of the bridge does not hold the lease; standing by")
		}
		standingBy = lost
		if err := sleep(ctx, max(pause, 200*time.Millisecond)); err != nil {
			return err
		}
	}
}

// backOff waits twice as long after each failure, up to half a minute.
func (c Config) backOff(ctx context.Context, failures int) error {
	return sleep(ctx, c.Second<<min(failures, 5))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// withGrace returns a context that outlives ctx a little, so that what has
// begun is finished and recorded, and a restart does not repeat it.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
