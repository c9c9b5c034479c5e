package mirror

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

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

// The subjects by which posts are found again when what they show is erased.
const (
	subjectFile   = "file "
	subjectDigest = "digest"
	// subjectSummary is followed by the keys of the projects whose tasks a report or the answer to a command names.
	subjectSummary = "summary"
)

// postErasure takes out of the room whatever an erasure has taken off the board.
func (p *publisher) postErasure(ctx context.Context, erasure api.Event) error {
	clear(p.digests) // or the next change would write their lines again
	var gone []api.BridgeFindInput
	for _, seq := range erasure.Data.Erases {
		gone = append(gone, api.BridgeFindInput{Seq: seq}, api.BridgeFindInput{Subject: listedMessage(seq)})
	}
	for _, file := range erasure.Data.Purged {
		gone = append(gone, api.BridgeFindInput{Subject: subjectFile + file})
	}
	for _, in := range gone {
		posts, err := p.findAnywhere(ctx, in)
		if err == nil {
			err = p.withdraw(ctx, posts...)
		}
		if err != nil {
			return err
		}
	}
	err := p.showElisions(ctx, erasure.Data.Elides)
	if err == nil && erasure.Type == api.EventHistoryPurged {
		err = p.withdrawTitles(ctx, erasure.Task)
	}
	if err == nil && erasure.Type == api.EventProjectDeleted {
		p.swept = false
		err = p.dropTopic(ctx, erasure.Data.Args["project"])
	}
	if err != nil {
		return err
	}
	return p.advancePast(ctx, &p.talk, erasure)
}

func (p *publisher) dropTopic(ctx context.Context, project string) error {
	key := topicKey(p.room(), project)
	if id := p.saved(key); id != "" {
		err := p.transmit(ctx, func(ctx context.Context, room string) error { return p.Service.DeleteTopic(ctx, room, id) })
		if errors.Is(err, ErrRefused) {
			p.Logger.Warn("a deleted project's topic stays in the room, where an admin can delete it", "topic", id, "error", err)
		} else if err != nil {
			return err
		}
	}
	return p.save(ctx, map[string]string{key: ""})
}

// awaitsNewTopic reports that the next decision is of a new project, and would go into the topic of a deleted one of its key.
func (p *publisher) awaitsNewTopic() bool {
	return slices.ContainsFunc(p.talk.queue, func(e api.Event) bool {
		return e.Type == api.EventProjectDeleted && e.Data.Args["project"] == p.decisions.queue[0].Project
	})
}

// sweep withdraws one post of a deleted project. There may be thousands, so talk and decisions go in between.
func (p *publisher) sweep(ctx context.Context) error {
	posts, err := p.findAnywhere(ctx, api.BridgeFindInput{Subject: api.SubjectErased})
	if p.swept = len(posts) == 0; err != nil || p.swept {
		return err
	}
	if err := p.withdraw(ctx, posts[0]); err != nil {
		return err
	}
	posts = slices.DeleteFunc(slices.Clone(posts), func(other api.BridgeMessage) bool { return other.ID != posts[0].ID })
	for i := range posts {
		posts[i].Subject = ""
	}
	return p.save(ctx, nil, posts...)
}

// withdraw deletes posts, or writes over one that also shows other messages or that the service will not delete.
func (p *publisher) withdraw(ctx context.Context, posts ...api.BridgeMessage) error {
	for _, post := range posts {
		post.ID = postID(post)
		rest, _, err := p.amongOthers(ctx, post, nil)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			err = p.edit(ctx, post.ID, rest)
		} else {
			err = p.remove(ctx, post.ID)
		}
		if errors.Is(err, ErrRefused) {
			p.Logger.Warn("an erased message stays in the room, where an admin can delete it", "message", post.ID, "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// remove tries each way to be rid of a post's content, the most thorough first.
func (p *publisher) remove(ctx context.Context, id string) error {
	err := p.transmit(ctx, func(ctx context.Context, _ string) error { return p.Service.Delete(ctx, id) })
	if errors.Is(err, ErrRefused) {
		err = p.edit(ctx, id, richtext.Plain(api.Elision))
	}
	if errors.Is(err, ErrRefused) {
		err = p.transmit(ctx, func(ctx context.Context, _ string) error { return p.Service.BlankFile(ctx, id) })
	}
	return err
}

var taskKey = regexp.MustCompile(`\b([A-Z][A-Z0-9]{1,9})-\d+\b`)

// summaryRecords ties a post that stands for no event to the projects whose tasks it names.
func summaryRecords(text richtext.Text) []api.BridgeMessage {
	const mostNamed = 17 // which fit in a subject
	subject := []string{subjectSummary}
	for _, key := range taskKey.FindAllStringSubmatch(text.String(), -1) {
		if !slices.Contains(subject, key[1]) && len(subject) <= mostNamed {
			subject = append(subject, key[1])
		}
	}
	if len(subject) == 1 {
		return nil
	}
	return []api.BridgeMessage{{Subject: strings.Join(subject, " ")}}
}

// erasureTypes are read in the talk lane, so that a message is never posted after its deletion has been dealt with.
var erasureTypes = []api.EventType{api.EventMessageDeleted, api.EventFilePurged, api.EventHistoryPurged, api.EventProjectDeleted}

// rereadTypes include what a queued event becomes when it is erased.
var rereadTypes = append(slices.Clone(talkTypes), api.EventErased)
