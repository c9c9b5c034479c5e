package client

import (
	"context"
	"encoding/json"
	"errors"

	"uix.su/teamboard/api"
)

// queueLength bounds what waits in memory for a slow consumer.
const queueLength = 256

// ErrReplaced is the error of a Subscription after a later Subscribe on its socket.
var ErrReplaced = errors.New("a later subscription has replaced this one")

// Subscription reads the event log, each event once and in order, across
// reconnections. One goroutine may use it at a time.
type Subscription struct {
	socket   *Socket
	filter   api.EventSubscribeInput
	position api.Position
	events   chan api.Event // closed when the link is lost or the queue overflows
}

// Subscribe starts to read after in.After, or else at the head, and replaces the
// socket's earlier subscription. It fails with resync when in.After or in.Epoch
// belongs to another history, or events after it were compacted.
func (s *Socket) Subscribe(ctx context.Context, in api.EventSubscribeInput) (*Subscription, error) {
	sub := &Subscription{socket: s, filter: in}
	// The earlier one must learn of this before its queue closes, or it would resume.
	earlier := s.swapSubscription(sub)
	if err := sub.attach(ctx, in.After, in.Epoch); err != nil {
		s.swapSubscription(earlier)
		return nil, err
	}
	return sub, nil
}

func (s *Socket) swapSubscription(sub *Subscription) (earlier *Subscription) {
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier, s.subscription = s.subscription, sub
	return earlier
}

// Next waits for the next event.
//
// An error with the code resync says that the server was restored from a backup, or has compacted events that were still to be read.
// The subscription has then already moved to the new head: read the state
// afresh, and go on calling Next.
func (sub *Subscription) Next(ctx context.Context) (api.Event, error) {
	for {
		select {
		case <-ctx.Done():
			return api.Event{}, ctx.Err()
		case event, ok := <-sub.events:
			if ok {
				sub.position.Head = event.Seq
				return event, nil
			}
		}
		if err := sub.resume(ctx); err != nil {
			return api.Event{}, err
		}
	}
}

// Position is the place after the last event that Next returned. Store it to
// resume in a later process.
func (sub *Subscription) Position() api.Position { return sub.position }

func (sub *Subscription) resume(ctx context.Context) error {
	sub.socket.mu.Lock()
	replaced := sub.socket.subscription != sub
	sub.socket.mu.Unlock()
	if replaced {
		return ErrReplaced
	}
	err := sub.attach(ctx, new(sub.position.Head), sub.position.Epoch)
	if api.CodeOf(err) == api.CodeResync {
		if failed := sub.attach(ctx, nil, ""); failed != nil {
			return failed
		}
	}
	return err
}

func (sub *Subscription) attach(ctx context.Context, after *int64, epoch string) error {
	in := sub.filter
	in.After, in.Epoch = after, epoch
	params, err := json.Marshal(in)
	if err != nil {
		return err
	}
	events := make(chan api.Event, queueLength)
	result, err := sub.socket.sendUntilAnswered(ctx, api.EventSubscribe.Name, params, events)
	if err != nil {
		return err
	}
	if err := decode(result, &sub.position); err != nil {
		return err
	}
	if after != nil {
		sub.position.Head = *after
	}
	sub.events = events
	return nil
}

// Watch calls run.watch, now and after each reconnection. An activity is only a
// hint to read a transcript, so those that find the channel full are dropped.
// The channel is never closed: select on Done as well.
func (s *Socket) Watch(ctx context.Context) (<-chan api.Activity, error) {
	s.mu.Lock()
	if s.activity == nil {
		s.activity = make(chan api.Activity, queueLength)
	}
	activity := s.activity
	s.mu.Unlock()
	return activity, s.Call(ctx, api.RunWatch.Name, nil, nil)
}

func (s *Socket) notifyActivity(activity api.Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.activity <- activity:
	default:
	}
}
