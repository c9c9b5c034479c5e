// Package loop is one member's work loop: it takes runs while it has free
// slots, hands each to its kind, and follows the tracker's events meanwhile.
package loop

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
)

// shutdownGrace is how long a stopping runner may take to save and give back its work.
const shutdownGrace = 25 * time.Second

// Loop works as one member. Its fields are all set before Serve, and never change.
type Loop struct {
	Socket   *client.Socket
	Self     *member.Self
	Duties   *Duties
	Follower *Follower
	Janitor  *sweep.Janitor
	Log      *slog.Logger
	// Whereabouts is logged when the loop is ready, as keys and values.
	Whereabouts []any
}

// Serve takes runs until ctx ends, the token stops working or the duty is withdrawn, and returns when all have ended.
func (l Loop) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// cleanup outlives ctx, for what must still be done on the way out.
	cleanup, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	events, err := l.Socket.Subscribe(ctx, api.EventSubscribeInput{Types: followed})
	if err != nil {
		return cmp.Or(l.Socket.Err(), err)
	}
	l.Log.Info("ready", l.Whereabouts...)

	var group sync.WaitGroup
	group.Go(func() { l.Follower.follow(ctx, events) })
	group.Go(func() { l.Janitor.Run(ctx) })
	for _, q := range []queue{{slots: (*Duty).taskSlots, take: l.takeTask}, {slots: (*Duty).replySlots, take: l.takeReply}} {
		q.perform = func(duty *Duty, taken run.Taken) { duty.Keeper.Perform(ctx, cleanup, taken, duty.Kinds) }
		q.giveBack = func(duty *Duty, taken run.Taken) { duty.Keeper.GiveBack(cleanup, taken) }
		group.Go(func() { q.keepBusy(ctx, l.Log, l.Duties) })
	}
	l.awaitEnd(ctx)
	stop()
	defer time.AfterFunc(shutdownGrace, giveUp).Stop()
	group.Wait()
	return l.Socket.Err()
}

func (l Loop) awaitEnd(ctx context.Context) {
	for _, done, changed := l.Duties.get(); !done; _, done, changed = l.Duties.get() {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		case <-l.Socket.Done():
			return
		}
	}
}
