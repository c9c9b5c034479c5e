package mirror

import (
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// reread gives the first of the queued events their present words, since a message may be edited while it waits for the room.
func (p *publisher) reread(ctx context.Context, queue []api.Event) error {
	page, err := api.EventList.Call(ctx, p.socket, api.EventListInput{
		After: new(queue[0].Seq - 1), Before: queue[len(queue)-1].Seq + 1, Gaps: true, Types: rereadTypes, Page: api.Page{Limit: api.MaxLimit}})
	for _, event := range page.Items {
		if i := slices.IndexFunc(queue, func(queued api.Event) bool { return queued.Seq == event.Seq }); i >= 0 {
			queue[i], p.rereadUntil = event, event.Seq
		}
	}
	return err
}

// postEdit writes a message's new words over every post that shows the old ones. What does not fit there follows in new posts.
func (p *publisher) postEdit(ctx context.Context, edit api.Event) error {
	if err := p.withdrawOldWords(ctx, edit); err != nil {
		return err
	}
	if done, err := p.postVoiceEdit(ctx, edit); err != nil {
		return err
	} else if done {
		return p.advancePast(ctx, &p.talk, edit)
	}
	posts, err := p.find(ctx, api.BridgeFindInput{Seq: edit.Data.Edits})
	if err != nil {
		return err
	}
	if p.fromRoom(edit) {
		// The first is the person's own, and so are the files of its album. Any other is the bot's copy of an earlier edit on the board.
		posts = slices.DeleteFunc(posts[min(1, len(posts)):], func(m api.BridgeMessage) bool { return strings.HasPrefix(m.Subject, subjectFile) })
		if len(posts) == 0 {
			return p.advancePast(ctx, &p.talk, edit)
		}
	}
	// The tracker's own edit has taken out erased words. The post keeps its author, and no new one is needed.
	shown, byTracker := edit, edit.Actor == "" && edit.Data.Guest == ""
	if byTracker {
		if shown, err = p.event(ctx, edit.Data.Edits); err != nil {
			return err
		}
	}
	parts := p.Limits.Message.Split(p.words(shown))
	for _, post := range posts {
		part := richtext.Plain("…")
		if len(parts) > 0 {
			part = parts[0]
		}
		text, fits, err := p.amongOthers(ctx, post, part)
		if err == nil {
			err = p.edit(ctx, post.ID, text)
		}
		switch {
		case errors.Is(err, ErrRefused): // a file, or what a person wrote in the room
		case err != nil:
			return err
		case fits && len(parts) > 0:
			parts = parts[1:]
		}
	}
	if byTracker {
		parts = nil
	}
	for _, part := range parts {
		c := card{project: edit.Project, text: part, about: []api.BridgeMessage{{Seq: edit.Data.Edits, Project: edit.Project, Task: edit.Task}}}
		if len(posts) > 0 {
			c.replyTo = posts[0].ID
		}
		if err := p.deliver(ctx, c, 0, false, noProgress); err != nil {
			return err
		}
	}
	return p.advancePast(ctx, &p.talk, edit)
}

// withdrawOldWords removes the listings that quote a message from which the tracker has taken erased words.
func (p *publisher) withdrawOldWords(ctx context.Context, edit api.Event) error {
	if edit.Actor != "" || edit.Data.Guest != "" {
		return nil
	}
	return p.withdrawListings(ctx, listedMessage(edit.Data.Edits))
}

// amongOthers returns the whole of a post, which may be a pack, with part in the place of one message.
// It leaves out the edited messages that no longer fit, part first and then the longest.
func (p *publisher) amongOthers(ctx context.Context, post api.BridgeMessage, part richtext.Text) (text richtext.Text, fits bool, err error) {
	pack, err := p.find(ctx, api.BridgeFindInput{ID: post.ID})
	// The records of a digest are its lines, which are no messages.
	if err != nil || len(pack) < 2 || slices.ContainsFunc(pack, func(m api.BridgeMessage) bool { return m.Subject == subjectDigest }) {
		return part, true, err
	}
	texts := make([]richtext.Text, len(pack))
	var own int
	var edited []int
	for i, message := range pack {
		if message.Seq == post.Seq {
			own, texts[i] = i, part
			continue
		}
		event, err := p.event(ctx, message.Seq)
		if err != nil {
			return nil, false, err
		}
		if !slices.Contains(talkTypes, event.Type) {
			continue
		}
		if texts[i] = p.words(event); event.Data.EditedAt != nil {
			edited = append(edited, i)
		}
	}
	slices.SortFunc(edited, func(a, b int) int { return len(texts[b].String()) - len(texts[a].String()) })
	for _, i := range append([]int{own}, edited...) {
		if !p.Limits.Message.Fits(richtext.Join("\n\n", texts...)) {
			texts[i] = nil
		}
	}
	return richtext.Join("\n\n", texts...), texts[own] != nil, nil
}

// event reads one event as it is now. It is empty if the bridge does not see it.
func (s *session) event(ctx context.Context, seq int64) (api.Event, error) {
	page, err := api.EventList.Call(ctx, s.socket, api.EventListInput{After: new(seq - 1), Before: seq + 1, Gaps: true})
	if err != nil || len(page.Items) == 0 {
		return api.Event{}, err
	}
	return page.Items[0], nil
}
