package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// showElisions brings the posts of events that have lost some words up to date.
func (p *publisher) showElisions(ctx context.Context, seqs []int64) error {
	shownAsks := map[string]bool{}
	for _, seq := range seqs {
		event, err := p.event(ctx, seq)
		if err == nil && event.Task != "" {
			err = p.withdrawListings(ctx, listedTask(event.Task))
		}
		switch ask := event.Data.Ask; {
		case err != nil:
		case ask != nil && !shownAsks[ask.ID]:
			shownAsks[ask.ID], err = true, p.showAskAgain(ctx, ask.ID)
		case event.Type == api.EventNotice || event.Type == api.EventRunEnded:
			var posts []api.BridgeMessage
			if posts, err = p.find(ctx, api.BridgeFindInput{Seq: seq}); err == nil {
				err = p.writeOver(ctx, posts, p.words(event))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *publisher) showAskAgain(ctx context.Context, id string) error {
	// A private copy only goes, since its reader may have lost the right to see it again.
	copies, err := p.findPrivate(ctx, api.BridgeFindInput{Subject: subjectAsk + id})
	if err == nil {
		err = errors.Join(p.withdrawForGood(ctx, copies), p.withdrawListings(ctx, listedAsk(id)))
	}
	if err != nil {
		return err
	}
	posts, err := p.find(ctx, api.BridgeFindInput{Subject: subjectAsk + id})
	if err != nil || len(posts) == 0 {
		return err
	}
	ask, err := api.AskGet.Call(ctx, p.socket, api.AskInput{Ask: id})
	switch {
	case api.CodeOf(err) == api.CodeNotFound:
		return p.withdraw(ctx, posts...)
	case err != nil:
		return err
	case ask.State == api.AskOpen:
		return p.replace(ctx, posts, p.askCard(ask))
	}
	return p.writeOver(ctx, posts, p.askCard(ask).text)
}

// withdrawTitles removes the posts that may show a task's earlier title: digests, listings, decisions,
// and the command that made it with the bot's answer. A review that still waits is posted again.
func (p *publisher) withdrawTitles(ctx context.Context, task string) error {
	if err := p.retitleThread(ctx, task); err != nil {
		return err
	}
	if err := p.withdrawListings(ctx, listedTask(task)); err != nil {
		return err
	}
	posts, err := p.findAnywhere(ctx, api.BridgeFindInput{Task: task})
	if err != nil {
		return err
	}
	posts = slices.DeleteFunc(posts, func(post api.BridgeMessage) bool {
		return post.Subject != subjectDigest && !madeTask(post) &&
			!strings.HasPrefix(post.Subject, subjectReview) && !strings.HasPrefix(post.Subject, subjectRevert)
	})
	now, err := api.TaskGet.Call(ctx, p.socket, api.TaskInput{Task: task})
	if err != nil && api.CodeOf(err) != api.CodeNotFound {
		return err
	}
	if awaitsPerson(now) && slices.ContainsFunc(posts, func(post api.BridgeMessage) bool {
		return post.Subject == reviewSubject(now.Task) && post.PrivateTo == ""
	}) {
		return p.replace(ctx, posts, p.reviewCard(ctx, now))
	}
	return p.withdraw(ctx, posts...)
}

// replace posts an open decision anew, since an edit would take its buttons away.
func (p *publisher) replace(ctx context.Context, posts []api.BridgeMessage, c card) error {
	if err := p.withdraw(ctx, posts...); err != nil {
		return err
	}
	c.silent, c.about[0].Seq = true, slices.MaxFunc(posts, func(a, b api.BridgeMessage) int { return cmp.Compare(a.Seq, b.Seq) }).Seq
	return p.deliver(ctx, c, 0, false, noProgress)
}

// writeOver puts a text in the last of the posts, and withdraws those that it does not need.
func (p *publisher) writeOver(ctx context.Context, posts []api.BridgeMessage, text richtext.Text) error {
	parts := p.Limits.Message.Split(text)
	spare := max(len(posts)-len(parts), 0)
	for i, post := range posts[spare:] {
		whole, _, err := p.amongOthers(ctx, post, parts[i])
		if err == nil {
			err = p.edit(ctx, post.ID, whole)
		}
		if errors.Is(err, ErrRefused) {
			err = p.withdraw(ctx, post)
		}
		if err != nil {
			return err
		}
	}
	return p.withdraw(ctx, posts[:spare]...)
}
