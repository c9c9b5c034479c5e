package mirror

import (
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// dropCopies empties the queues once the talk lane has read of an erasure, so that what waits is read again as it is now.
func (p *publisher) dropCopies() (dropped bool) {
	for _, event := range p.talk.queue {
		if event.Type.Erases() && event.Seq > p.erasedUntil {
			p.erasedUntil, dropped = event.Seq, true
		}
	}
	if dropped {
		for _, l := range []*lane{&p.decisions, &p.talk, &p.outcomes, &p.routine} {
			l.queue, l.read = nil, l.place.After
		}
	}
	return dropped
}

// postErasure takes a deleted message out of the room. A deleted project's topic is left to the room's admins, and is not used again.
func (p *publisher) postErasure(ctx context.Context, erasure api.Event) error {
	switch erasure.Type {
	case api.EventProjectDeleted:
		project := erasure.Data.Args["project"]
		delete(p.digests, project)
		if err := p.save(ctx, map[string]string{topicKey(p.room(), project): ""}); err != nil {
			return err
		}
	case api.EventMessageDeleted:
		for _, seq := range erasure.Data.Erases {
			posts, err := p.find(ctx, api.BridgeFindInput{Seq: seq})
			for i := 0; i < len(posts) && err == nil; i++ {
				err = p.withdraw(ctx, posts[i])
			}
			if err != nil {
				return err
			}
		}
	}
	return p.advancePast(ctx, &p.talk, erasure)
}

// withdraw deletes a post, or writes over it if it also shows other messages or the service will not delete it.
func (p *publisher) withdraw(ctx context.Context, post api.BridgeMessage) error {
	rest, _, err := p.amongOthers(ctx, post, nil)
	if err != nil {
		return err
	}
	if len(rest) == 0 {
		err = p.transmit(ctx, func(ctx context.Context, _ string) error { return p.Service.Delete(ctx, post.ID) })
		if !errors.Is(err, ErrRefused) {
			return err
		}
		rest = richtext.Plain(api.Elision)
	}
	if err = p.edit(ctx, post.ID, rest); errors.Is(err, ErrRefused) {
		p.Logger.Warn("a deleted message stays in the room, where an admin can delete it", "message", post.ID, "error", err)
		return nil
	}
	return err
}

// erasureTypes are read in the talk lane, so that a message is never posted after its deletion has been dealt with.
var erasureTypes = []api.EventType{api.EventMessageDeleted, api.EventFilePurged, api.EventHistoryPurged, api.EventProjectDeleted}

// rereadTypes include what a queued event becomes when it is erased.
var rereadTypes = append(slices.Clone(talkTypes), api.EventErased)
