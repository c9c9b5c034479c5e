package mirror

import (
	"context"
	"errors"
	"time"
)

// The bot tries for replyTimeout to get an answer out, and drops one that has waited for staleReply behind others.
// What an answer reports is already stored, so it may be given up.
const replyTimeout, staleReply = time.Minute, 10 * time.Minute

// reply answers an update in its own topic.
func (s *session) reply(ctx context.Context, u Update, c card) error {
	c.replyTo, c.topic, c.project = u.Message, u.Topic, ""
	if u.Private {
		c = s.inPrivate(c, u)
	}
	return s.answerIn(ctx, u.Room.ID, func(ctx context.Context) error { return s.deliver(ctx, c, 0, false, noProgress) })
}

// answerIn sends an answer after the earlier ones of its chat. It waits only briefly, and not at all behind one that is stuck,
// so a chat in which the bot cannot post does not stop what comes in.
func (s *session) answerIn(ctx context.Context, chat string, send func(context.Context) error) error {
	var earlier chan struct{}
	done := make(chan struct{})
	s.locked(func() { earlier, s.answering[chat] = s.answering[chat], done })
	outcome, unheeded := make(chan error), make(chan struct{})
	defer close(unheeded)
	s.background.Go(func() error {
		stale := time.Now().Add(staleReply)
		if earlier != nil {
			<-earlier
		}
		attempt, cancel := context.WithTimeout(ctx, min(replyTimeout, time.Until(stale)))
		defer cancel()
		err := send(attempt)
		if err != nil && (attempt.Err() != nil || errors.Is(err, errPrivateClosed)) && ctx.Err() == nil {
			s.Logger.Warn("gave up a reply", "error", err)
			err = nil
		}
		s.locked(func() {
			if close(done); s.answering[chat] == done {
				delete(s.answering, chat)
			}
		})
		select {
		case outcome <- err:
		case <-unheeded:
			if err != nil && ctx.Err() == nil {
				s.Logger.Warn("a reply has failed", "error", err)
			}
		}
		return nil
	})
	if earlier != nil {
		return nil
	}
	select {
	case err := <-outcome:
		return err
	case <-time.After(patience):
		return nil
	}
}
