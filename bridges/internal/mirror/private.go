package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// In a private chat the bot only answers. It posts nothing unasked, so whoever is no longer linked hears no more.

const (
	// A stranger is answered once in strangerTime, and at most mostStrangers of them, since answers use up the room's posts.
	strangerTime  = 10 * time.Minute
	mostStrangers = 20
	// privateTries bounds how long one person's chat can hold up the publisher. A queued reply holds up only its own chat.
	privateTries = 3
)

var errPrivateClosed = errors.New("the bot cannot write in a private chat")

// admit reports whether the bridge is to act on an update of a private chat. If not, it has dealt with it.
func (s *session) admit(ctx context.Context, u Update) (bool, error) {
	if s.redeems(u) && strings.TrimSpace(u.Text.String()) != "" {
		return false, s.receive(ctx, u)
	}
	member, err := s.memberOf(ctx, u.From)
	if err != nil || member != "" && s.room() != "" {
		return err == nil, err
	}
	says := words.New("private.stranger")
	if member != "" {
		says = words.New("private.no_room") // without one the bridge follows no erasure
	}
	switch {
	case u.Press != "":
		return false, s.acknowledge(ctx, u, s.say(says))
	case u.Edited || u.Deleted || member == "" && !s.mayAnswerStranger(u.From):
		return false, nil
	}
	return false, s.reply(ctx, u, card{text: richtext.Plain(s.say(says))})
}

func (s *session) mayAnswerStranger(person Person) bool {
	maps.DeleteFunc(s.strangers, func(_ string, at time.Time) bool { return time.Since(at) > strangerTime })
	if _, answered := s.strangers[person.ID]; answered || len(s.strangers) == mostStrangers {
		return false
	}
	s.strangers[person.ID] = time.Now()
	return true
}

// meantForTeam reports whether a private message answers a post which has said that the team will read the answer.
// The late part of an album, which answers nothing by itself, follows its first.
func meantForTeam(u Update, target api.BridgeMessage) bool {
	return isDecision(target) || u.Album != "" && u.Replied == nil && (target.Task != "" || target.Seq != 0)
}

// privateTo is the account in whose private chat an update lies, or "".
func (u Update) privateTo() string {
	if u.Private {
		return u.From.ID
	}
	return ""
}

// inPrivate addresses a card to the private chat of an update.
func (s *session) inPrivate(c card, u Update) card {
	c.privateRoom, c.privateTo = u.Room.ID, u.From.ID
	if slices.ContainsFunc(c.about, isDecision) {
		c.text = richtext.Join("\n", c.text, richtext.Styled(s.say(words.New("private.team_reads")), richtext.Format{Italic: true}))
	}
	return c
}

// postPrivately gives up where the room's posts would wait, since a person may block the bot for good.
func (s *session) postPrivately(ctx context.Context, c card, post Post, state map[string]string) error {
	post.Room, post.Topic = c.privateRoom, c.topic
	for failures := 0; ; {
		_, err := s.inTurn(ctx, func(ctx context.Context, _ string) error {
			_, err := s.sendOnce(ctx, c, post, state)
			return err
		})
		if _, busy := errors.AsType[*BusyError](err); busy {
			continue
		}
		switch failures++; {
		case err == nil, ctx.Err() != nil, errors.Is(err, ErrRefused), errors.Is(err, ErrUnauthorized), api.CodeOf(err) != "":
			return err
		case errors.Is(err, ErrTopicGone) && post.Topic != "":
			post.Topic, post.ReplyTo = "", ""
		case isAnswer(err), failures == privateTries && !c.isQueued():
			return errors.Join(errPrivateClosed, err)
		}
		if err := s.backOff(ctx, failures-1); err != nil {
			return err
		}
	}
}

// find leaves out private messages, so that the publisher never takes one for the room's copy, answers it or writes over it unawares.
func (p *publisher) find(ctx context.Context, in api.BridgeFindInput) ([]api.BridgeMessage, error) {
	found, err := p.findAnywhere(ctx, in)
	return slices.DeleteFunc(found, func(m api.BridgeMessage) bool { return m.PrivateTo != "" }), err
}

func (p *publisher) findPrivate(ctx context.Context, in api.BridgeFindInput) ([]api.BridgeMessage, error) {
	found, err := p.findAnywhere(ctx, in)
	return slices.DeleteFunc(found, func(m api.BridgeMessage) bool { return m.PrivateTo == "" }), err
}

func (p *publisher) findAnywhere(ctx context.Context, in api.BridgeFindInput) ([]api.BridgeMessage, error) {
	return p.session.find(ctx, in)
}

// settlePrivately writes an outcome over each person's last copy of a decision. A copy goes instead if its reader may no longer see it.
func (p *publisher) settlePrivately(ctx context.Context, subject string, outcome richtext.Text) error {
	copies, err := p.findPrivate(ctx, api.BridgeFindInput{Subject: subject})
	if err != nil || len(copies) == 0 {
		return err
	}
	members, err := p.linked(ctx)
	if err != nil {
		return err
	}
	settled := map[string]bool{}
	for _, post := range slices.Backward(copies) {
		switch member, linked := members[post.PrivateTo]; {
		case settled[post.PrivateTo]:
		case linked && sees(member, post.Project):
			err = p.edit(ctx, post.ID, outcome)
		default:
			err = p.withdraw(ctx, post)
		}
		if settled[post.PrivateTo] = true; err != nil && !errors.Is(err, ErrRefused) {
			return err
		}
	}
	return nil
}
