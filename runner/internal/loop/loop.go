// Package loop is one member's work loop: it takes runs while it has free
// slots, hands each to its kind, and follows the tracker's events meanwhile.
package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
)

// shutdownGrace is how long a stopping runner may take to save and give back its work.
const shutdownGrace = 25 * time.Second

// Loop works as one member. Its fields are all set before Serve, and never change.
type Loop struct {
	Socket   *client.Socket
	Queues   []Queue
	Keeper   *run.Keeper
	Kinds    Kinds
	Follower *Follower
	Janitor  *sweep.Janitor
	Log      *slog.Logger
	// Whereabouts is logged when the loop is ready, as keys and values.
	Whereabouts []any
}

// Serve takes runs until ctx ends or the token stops working, and returns when all have ended.
func (l Loop) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// cleanup outlives ctx, for what must still be done on the way out.
	cleanup, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	events, err := l.Socket.Subscribe(ctx, api.EventSubscribeInput{Types: followed})
	if err != nil {
		return l.Socket.Err()
	}
	l.Log.Info("ready", l.Whereabouts...)

	var group sync.WaitGroup
	group.Go(func() { l.Follower.follow(ctx, events) })
	group.Go(func() { l.Janitor.Run(ctx) })
	for _, queue := range l.Queues {
		group.Go(func() {
			queue.keepBusy(ctx, l.Log, func(taken run.Taken) { l.Keeper.Perform(ctx, cleanup, taken, l.Kinds) })
		})
	}
	select {
	case <-ctx.Done():
	case <-l.Socket.Done():
	}
	stop()
	defer time.AfterFunc(shutdownGrace, giveUp).Stop()
	group.Wait()
	return l.Socket.Err()
}
