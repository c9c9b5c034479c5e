package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// memoQueued is followed by the id of a reply, which an update that is offered again must not repeat.
const memoQueued = "queued "

var (
	errErased   = errors.New("something was erased on the board while the reply waited")
	errRoomLeft = errors.New("the bridge has left the reply's room")
	errUntrue   = errors.New("what the reply says has ceased to be so")
)

// reply answers an update in its own topic. An update has one answer, and one more for each subject. When a crash
// brings it again, the board may give other words, and those are not posted.
func (s *session) reply(ctx context.Context, u Update, c card) error {
	var subject string
	if len(c.about) > 0 {
		subject = c.about[0].Subject
	}
	return s.replyAs(ctx, u, subject, c)
}

// remark says something beside an update's answer, once for the same words.
func (s *session) remark(ctx context.Context, u Update, says words.Phrase) error {
	return s.replyAs(ctx, u, "remark "+s.say(says), card{text: richtext.Plain(s.say(says))})
}

// answeredAlready reports an update that is offered again after its answer was queued.
func (s *session) answeredAlready(ctx context.Context, u Update) (bool, error) {
	for _, subject := range []string{"", subjectMade} {
		if queued, err := s.memo(ctx, memoQueued+replyID(u, subject)); queued != "" || err != nil {
			return queued != "", err
		}
	}
	return false, nil
}

// replyID is the same each time that an update is offered. name tells its replies apart.
func replyID(u Update, name string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", u.Key, u.Message, name)))
}

func (s *session) replyAs(ctx context.Context, u Update, name string, c card) error {
	if u.Private {
		c = s.inPrivate(c, u)
	}
	return s.queueReply(ctx, u, queuedReply{name: name, Text: c.text, Buttons: c.buttons, Files: c.files, Silent: c.silent, About: c.about, Listed: c.listed})
}

// queueReply saves a reply before its update is confirmed, and has it sent after the earlier ones of its chat. It waits only
// briefly, and not at all behind one that is stuck, so a chat in which the bot cannot post does not stop what comes in.
func (s *session) queueReply(ctx context.Context, u Update, r queuedReply) error {
	r.ID = replyID(u, r.Over+r.name)
	r.Chat, r.Topic, r.ReplyTo, r.PrivateTo, r.Since = u.Room.ID, u.Topic, u.Message, u.privateTo(), time.Now()
	if queued, err := s.memo(ctx, memoQueued+r.ID); queued != "" || err != nil {
		return err
	}
	if s.lineIsFull(r.Chat) {
		s.Logger.Warn("gave up a reply, since too many wait in its chat", "limit", mostReplies)
		return s.saveMemo(ctx, memoQueued+r.ID, "yes")
	}
	if r.quotesBoard() {
		log, err := api.EventList.Call(ctx, s.socket, api.EventListInput{Page: api.Page{Limit: 1}})
		if err != nil {
			return err
		}
		r.Head = log.Head
	}
	if err := s.saveReply(ctx, r); err != nil {
		return err
	}
	if done, first := s.lineUp(ctx, r); first {
		select {
		case <-done:
		case <-time.After(patience):
		}
	}
	return nil
}

// sendReply ends once a reply is out or given up. With an error it stays saved, for the next session.
func (s *session) sendReply(ctx context.Context, r queuedReply) error {
	err := s.tryReply(ctx, r)
	if errors.Is(err, errErased) {
		r.Text = richtext.Plain(s.say(words.New("room.reply_withheld")))
		r.Buttons, r.Files, r.About, r.Listed, r.Head, r.Sent = nil, nil, nil, nil, 0, 0
		err = s.tryReply(ctx, r)
	}
	switch code := api.CodeOf(err); {
	case err == nil, errors.Is(err, errUntrue):
	case ctx.Err() != nil, errors.Is(err, ErrUnauthorized), code == api.CodeLeaseLost, code == api.CodeUnauthenticated:
		return err
	default:
		s.Logger.Warn("gave up a reply", "error", err)
	}
	if s.saved(r.key()) == "" {
		return nil
	}
	return s.save(ctx, without(r.key(), nil))
}

func (s *session) tryReply(ctx context.Context, r queuedReply) error {
	ctx, cancel := context.WithDeadline(ctx, r.Since.Add(replyTime))
	defer cancel()
	if r.Over != "" {
		return s.edit(ctx, r.Over, r.Text)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := r.card()
	c.recheck = func(ctx context.Context) error {
		err := s.outdated(ctx, r)
		if errors.Is(err, errErased) || errors.Is(err, errRoomLeft) || errors.Is(err, errUntrue) {
			stop(err) // or it would be taken for a fault of the service, and tried again
		}
		return err
	}
	if err := s.deliver(ctx, c, r.Sent, false, s.replyProgress(r)); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// outdated says why a reply may no longer be posted. An erasure withdraws only what is in the chat already,
// and which words it took cannot be told afterwards, so any one counts.
func (s *session) outdated(ctx context.Context, r queuedReply) error {
	if r.PrivateTo == "" && !s.isOurRoom(r.Chat) {
		return errRoomLeft
	}
	if r.While != "" && s.saved(r.While) == "" {
		return errUntrue
	}
	if r.Head == 0 {
		return nil
	}
	erasures, err := api.EventList.Call(ctx, s.socket, api.EventListInput{After: &r.Head, Gaps: true, Types: erasureTypes, Page: api.Page{Limit: 1}})
	if len(erasures.Items) > 0 {
		return errErased
	}
	return err
}
