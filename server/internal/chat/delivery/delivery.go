// Package delivery keeps the messages that agents have yet to answer. A message
// is delivered when the run that collected it completes, and is otherwise offered again.
package delivery

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery/deliverydb"
	"uix.su/teamboard/server/internal/store"
)

// Thread is a task's, a project's or the team room's messages.
type Thread = deliverydb.DeliveryNextThreadRow

// Pending is a message that waits.
type Pending = deliverydb.DeliveryListThreadRow

// Register adds the daily clean-up.
func Register(p *call.Pipeline) { p.Daily("deliveries", deliverydb.New(p.DB).DeliveryForget) }

// Add queues a stored message for the agents that it wakes.
func Add(ctx context.Context, tx *call.Tx, message api.Event, origin string) error {
	return deliverydb.New(tx.Later()).DeliveryAdd(ctx, deliverydb.DeliveryAddParams{
		Members: message.Data.Wakes, Seq: message.Seq, Project: message.Project, Task: message.Task,
		Origin: origin, Steer: message.Data.Steer, Now: tx.Now(),
	})
}

// NextThread returns the thread that the actor should answer next, in these projects or the team room, or nil.
func NextThread(ctx context.Context, tx *call.Tx, projects []string) (*Thread, error) {
	thread, err := deliverydb.New(tx).DeliveryNextThread(ctx, tx.Actor.Name, tx.Now(), projects)
	if store.Missing(err) {
		return nil, nil
	}
	return &thread, err
}

// InThread lists what waits for the actor in a thread, oldest first.
func InThread(ctx context.Context, tx *call.Tx, thread Thread) ([]Pending, error) {
	return deliverydb.New(tx).DeliveryListThread(ctx, tx.Actor.Name, thread.Project, thread.Task)
}

// Behind lists the agents for which later messages of a message's sender wait.
func Behind(ctx context.Context, tx *call.Tx, message api.Event) ([]string, error) {
	return deliverydb.New(tx).DeliveryListBehind(ctx, message.Seq, message.Actor)
}

// Collect hands messages to a run of the actor's.
func Collect(ctx context.Context, tx *call.Tx, run string, seqs []int64) error {
	return deliverydb.New(tx.Later()).DeliveryCollect(ctx, run, tx.Actor.Name, seqs)
}

// CollectUnread hands the call's run what has arrived for it, and returns the seqs.
func CollectUnread(ctx context.Context, tx *call.Tx) ([]int64, error) {
	return deliverydb.New(tx).DeliveryCollectUnread(ctx, deliverydb.DeliveryCollectUnreadParams{
		Run: tx.Run.ID, Member: tx.Actor.Name, Project: tx.Run.Project, Task: tx.Run.Task,
		// An agent that opens no reply runs would otherwise never hear what was said elsewhere.
		Anywhere: !slices.Contains(tx.Actor.Takes, api.RunReply),
	})
}

// PutBack lets messages that were just collected wait again.
func PutBack(ctx context.Context, tx *call.Tx, seqs []int64) error { return Collect(ctx, tx, "", seqs) }

// LatestOrigin returns what set the actor going within the last hour, or "".
func LatestOrigin(ctx context.Context, tx *call.Tx) (string, error) {
	origin, err := deliverydb.New(tx).OriginLatest(ctx, tx.Actor.Name, tx.Now().Add(-time.Hour))
	if store.Missing(err) {
		return "", nil
	}
	return origin, err
}
