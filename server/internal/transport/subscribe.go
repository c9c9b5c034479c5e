package transport

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/coder/websocket"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
)

const (
	maxEventTypes = 50
	// activityQueue is how many hints may wait for a slow watcher before more are dropped.
	activityQueue = 64
)

// subscribe answers after the earlier subscription's last event and before the
// new one's first. A refusal leaves the earlier one running.
func (s *socket) subscribe(rpc rpcRequest, req call.Request) {
	var in api.EventSubscribeInput
	var head api.Position
	var filter feed.Filter
	_, err := s.pipeline.Route(s.ctx, req, api.EventSubscribe.Spec, api.Write{}, func(c *call.Call) error {
		if err := decodeStrict(req.Input, &in); err != nil {
			return err
		}
		return c.Read(s.ctx, func(tx *call.Tx) (err error) {
			head = tx.Position
			if filter, err = subscriptionFilter(tx, in, head); err != nil || in.After == nil {
				return err
			}
			return feed.Whole(s.ctx, tx, filter, *in.After)
		})
	})
	s.metrics.count(req, err)
	if err != nil {
		s.answer(rpc, nil, err)
		return
	}
	if s.unsubscribe != nil {
		s.unsubscribe()
	}
	s.checking.Lock()
	s.checked = min(s.checked, head.Head) // A restore takes the log back.
	s.checking.Unlock()
	result, err := json.Marshal(head)
	s.answer(rpc, result, err)

	from := head
	if in.After != nil {
		from.Head = *in.After
	}
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.unsubscribe = func() { cancel(); <-done }
	s.tasks.Go(func() {
		defer close(done)
		s.pipeline.Feed.Reach(ctx, head)
		s.pushEvents(ctx, filter, from, head.Head)
	})
}

func subscriptionFilter(tx *call.Tx, in api.EventSubscribeInput, head api.Position) (filter feed.Filter, err error) {
	switch {
	case len(in.Types) > maxEventTypes:
		return filter, words.Invalid("types", "input.max_items", "count", maxEventTypes)
	case in.After != nil && *in.After < 0:
		return filter, words.Invalid("after", "request.after")
	case in.Epoch != "" && in.Epoch != head.Epoch, in.After != nil && *in.After > head.Head:
		return filter, feed.ErrResync
	}
	filter = feed.Filter{Types: in.Types}.For(tx.Actor.Member)
	filter.Project, err = tx.ProjectFilter(in.Project)
	return filter, err
}

// frames are shared, so that an idle socket holds no buffer the size of its largest event.
var frames = sync.Pool{New: func() any { return new([]byte) }}

// pushEvents pulls from the feed at its own pace, so it holds up no other
// reader. filter has the member's rights as of the event rightsAt; a later
// change takes effect before the event that follows it.
func (s *socket) pushEvents(ctx context.Context, filter feed.Filter, at api.Position, rightsAt int64) {
	for {
		entries, err := s.pipeline.Feed.Next(ctx, at)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, feed.ErrResync):
			s.close(closeResync, "the board was restored")
			return
		case err != nil:
			s.close(websocket.StatusTryAgainLater, "the database is away")
			return
		}
		for _, entry := range entries {
			if entry.Seq != at.Head+1 && filter.WantsRoutine() {
				s.close(closeResync, "the events were compacted")
				return
			}
			if entry.Seq > rightsAt && changedMember(&entry.Event) == s.member {
				s.recheck(entry.Seq)
				filter = filter.For(s.actor.Load().Member)
			}
			if s.closing.Load() || ctx.Err() != nil {
				return
			}
			if at.Head = entry.Seq; filter.Match(&entry.Event) {
				s.notify(api.NotifyEvent, filter.JSON(entry))
			}
		}
	}
}

func (s *socket) notify(method string, params json.RawMessage) {
	frame := frames.Get().(*[]byte)
	defer frames.Put(frame)
	*frame = appendNotification((*frame)[:0], method, params)
	s.send(*frame)
}

func (s *socket) watch(rpc rpcRequest, req call.Request) {
	_, err := s.pipeline.Route(s.ctx, req, api.RunWatch.Spec, api.Write{}, func(*call.Call) error {
		return decodeStrict(req.Input, &api.Empty{})
	})
	s.metrics.count(req, err)
	if err == nil && !s.watching {
		s.watching = true
		queue := make(chan api.Activity, activityQueue)
		stop := s.pipeline.Feed.Watch(func(activity api.Activity) {
			select {
			case queue <- activity:
			default:
			}
		})
		s.tasks.Go(func() {
			defer stop()
			s.pushActivity(queue)
		})
	}
	s.answer(rpc, json.RawMessage("{}"), err)
}

func (s *socket) pushActivity(queue <-chan api.Activity) {
	for {
		select {
		case <-s.ctx.Done():
			return
		case activity := <-queue:
			if params, err := json.Marshal(activity); err == nil && s.actor.Load().Sees(activity.Project) && !s.closing.Load() {
				s.notify(api.NotifyActivity, params)
			}
		}
	}
}
