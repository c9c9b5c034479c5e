// Package chat posts messages, decides which agents they wake, and sees that each is answered once.
package chat

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/speech"
)

type rules struct {
	speech *speech.Queue
	answer Answerer
}

// Register adds the operations to p. Agents wait for messages with the dispatcher, and recordings for their words in the queue.
func Register(p *call.Pipeline, dispatcher *dispatch.Dispatcher, queue *speech.Queue, answer Answerer) {
	r := rules{queue, answer}
	queue.Serve(r.heard)
	call.Handle(p, api.ChatSend, r.send)
	call.Handle(p, api.ChatEdit, r.edit)
	call.Handle(p, api.ChatTranscribe, r.transcribe)
	call.Handle(p, api.RunSteer, steer)
	call.HandleSteps(p, api.ChatTake, taker{dispatcher}.take)
	// Every MCP tool ends with this, a read too, so it must not wait for the board. The fence holds
	// the run, and the deliveries' own rows keep it in order with edits and with chat.take.
	call.HandleUnlocked(p, api.ChatUnread, unread)
	call.Handle(p, api.EventList, listEvents)
}

func listEvents(ctx context.Context, tx *call.Tx, in api.EventListInput) (page api.List[api.Event], err error) {
	filter := feed.Filter{Types: in.Types}.For(tx.Actor.Member)
	if filter.Project, err = tx.ProjectFilter(in.Project); err != nil {
		return page, err
	}
	if in.Task != "" {
		if filter.Task, err = tx.TaskKey(ctx, in.Task); err != nil {
			return page, err
		}
	}
	span := feed.Span{Before: in.Before, NewestFirst: in.After == nil, Limit: in.Size() + 1}
	if in.After != nil {
		span.After = *in.After
	}
	switch last, err := call.After[int64](tx, in.Page); {
	case err != nil:
		return page, err
	case last != nil && span.NewestFirst:
		span.Before = *last
	case last != nil:
		span.After = *last
	}
	if !span.NewestFirst && !in.Gaps {
		if err := feed.Whole(ctx, tx, filter, span.After); err != nil {
			return page, err
		}
	}
	events, cut, err := feed.Read(ctx, tx, filter, span)
	if err != nil {
		return page, err
	}
	page, err = call.ListCut(tx, in.Page, events, cut, func(i int) int64 { return events[i].Seq })
	if err == nil && span.After > page.Head {
		err = feed.ErrResync
	}
	return page, err
}

// FindEvent loads an event that the actor sees.
func FindEvent(ctx context.Context, tx *call.Tx, seq int64) (api.Event, error) {
	events, err := feed.BySeq(ctx, tx, seq)
	if err != nil {
		return api.Event{}, err
	}
	if len(events) == 0 || !(feed.Filter{}).For(tx.Actor.Member).Match(&events[0]) {
		return api.Event{}, words.Refuse(api.CodeNotFound, "chat.no_event", "seq", seq)
	}
	return events[0], nil
}
