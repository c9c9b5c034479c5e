package mirror

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

const (
	// maxFaults is how often an update may hit a fault of the tracker before it is refused.
	maxFaults = 6
	// patience is how long the listener waits for an answer to go out, or for a message's files. Then they go on in the background.
	// It is longer than the gap between two posts, and is not scaled for tests, where a busy host is slower than their second.
	patience = 5 * time.Second
	// backlogPolls is how many polls in a row count as catching up, in a room that is never quiet.
	backlogPolls = 20
)

// listen confirms an update only after the tracker has stored it. An update that
// is offered twice has the same idempotency key, so it is stored once.
func (s *session) listen(ctx context.Context) error {
	cursor := s.saved(keyCursor)
	s.resumeReplies(ctx)
	s.resumeAsides(ctx)
	for failures, polls := 0, 0; ctx.Err() == nil; {
		updates, next, err := s.poll(ctx, cursor)
		if err != nil {
			s.caughtUp.Store(false)
			if err := s.waitAfterPollError(ctx, err, failures); err != nil {
				return err
			}
			failures, polls = failures+1, 0
			continue
		}
		for _, parts := range byAlbum(updates) {
			if err := s.receiveOnce(ctx, parts); err != nil {
				return err
			}
		}
		if err := s.savePlace(ctx, cursor, next); err != nil {
			return err
		}
		if polls++; len(updates) == 0 || polls >= backlogPolls {
			s.caughtUp.Store(true)
		}
		cursor, failures = next, 0
	}
	return ctx.Err()
}

func (s *session) savePlace(ctx context.Context, cursor, next string) error {
	var place map[string]string
	if s.SavesCursor && next != cursor {
		place = map[string]string{keyCursor: next}
	}
	if place = s.withCount(place); len(place) == 0 {
		return nil
	}
	return s.save(ctx, place)
}

// poll never outlasts the lease, so two instances do not poll together.
func (s *session) poll(ctx context.Context, cursor string) (updates []Update, next string, err error) {
	var until time.Time
	s.locked(func() { until = s.leaseUntil })
	err = within(ctx, until, func(ctx context.Context) (err error) {
		updates, next, err = s.Service.Poll(ctx, s.room(), cursor)
		return err
	})
	s.observePoll(err)
	return updates, next, err
}

func (s *session) waitAfterPollError(ctx context.Context, err error, failures int) error {
	if busy, ok := errors.AsType[*BusyError](err); ok {
		return sleep(ctx, busy.Wait)
	}
	switch {
	case ctx.Err() != nil, errors.Is(err, ErrUnauthorized):
		return err
	case errors.Is(err, ErrOtherPoller):
	case errors.Is(err, context.Canceled): // the lease ran out first
		return sleep(ctx, s.Second)
	default:
		s.Logger.Warn("cannot read from the chat service", "error", err)
	}
	return s.backOff(ctx, failures)
}

// receive acts on an update, or puts it aside if that would take long.
func (s *session) receive(ctx context.Context, u Update) error {
	if s.saved(keyAside+u.Key) != "" {
		return nil
	}
	err := s.act(ctx, u)
	if errors.Is(err, errNotYet) {
		err = s.putAside(ctx, u)
	}
	if err != nil {
		return err
	}
	return s.cancelSeenCodes(ctx, u)
}

// act tells an update's author if the tracker refuses it.
func (s *session) act(ctx context.Context, u Update) error {
	for faults := 1; ; faults++ {
		err := s.dispatch(ctx, u)
		refusal, refused := errors.AsType[*api.Error](err)
		switch {
		case !refused || refusal.Code == api.CodeLeaseLost || refusal.Code == api.CodeUnauthenticated:
			return err
		case refusal.Code != api.CodeInternal || faults == maxFaults:
			return s.refuse(ctx, u, refusal)
		}
		if err := s.backOff(ctx, faults); err != nil {
			return err
		}
	}
}

func (s *session) dispatch(ctx context.Context, u Update) error {
	switch {
	case u.MovedTo != "":
		return s.followMove(ctx, u.Room.ID, u.MovedTo)
	case u.Reworded && (u.Command != "" || u.Press != ""):
		if answered, err := s.answeredAlready(ctx, u); err != nil || answered {
			return err
		}
		return s.tell(ctx, u, words.New("room.edited_unread"))
	case s.redeems(u):
		return s.redeem(ctx, u)
	case !s.serves(u):
		return s.pointToRoom(ctx, u)
	case u.Deleted:
		return s.noteDeletion(ctx, u)
	case u.Press != "":
		return s.press(ctx, u)
	case u.Edited:
		return s.storeEdit(ctx, u)
	}
	if !u.Private {
		s.locked(func() { s.latest = u.Message })
	}
	if u.Album != "" {
		return s.takePart(ctx, u)
	}
	return s.take(ctx, u)
}

// take acts on a new message.
func (s *session) take(ctx context.Context, u Update) error {
	if u.isOrder() {
		return s.command(ctx, u)
	}
	return s.store(ctx, u)
}

func (s *session) refuse(ctx context.Context, u Update, refusal *api.Error) error {
	if !s.serves(u) {
		return nil
	}
	member, err := s.memberOf(ctx, u.From)
	if err != nil {
		return err
	}
	text := s.wordRefusal(refusal)
	if member == "" && refusal.Code == api.CodeForbidden {
		text = s.say(guestAdvice(u.From))
	}
	if u.Press != "" {
		return s.acknowledge(ctx, u, text)
	}
	if member == "" && !u.From.Admin && !s.mayAnswerGuest() {
		return nil
	}
	return s.reply(ctx, u, card{text: richtext.Plain(text)})
}

// mayAnswerGuest keeps guests from using up the room's posts.
func (s *session) mayAnswerGuest() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.guestRefusedAt) < 30*s.Second {
		return false
	}
	s.guestRefusedAt = time.Now()
	return true
}

// writeFor is the envelope of a write for an update's author.
func (s *session) writeFor(u Update) api.Write {
	return api.Write{OnBehalfOf: s.Name + ":" + u.From.ID, IdempotencyKey: s.Name + ":" + u.Key}
}

// recordsOf returns what a message shows to which u refers. A person can answer a post before the bridge knows that it has arrived.
func (s *session) recordsOf(ctx context.Context, u Update, message string) ([]api.BridgeMessage, error) {
	if message == "" {
		return nil, nil
	}
	attempts := s.attempts() // first, since one that ends meanwhile leaves its records
	if found, err := s.find(ctx, api.BridgeFindInput{ID: message}); len(found) > 0 || err != nil {
		return found, err
	}
	for _, a := range attempts {
		if a.Room != u.Room.ID || len(a.About) == 0 {
			continue
		}
		switch bears, err := s.Service.Bears(ctx, message, a.Mark); {
		case err != nil && u.mayWait():
			return nil, errNotYet
		case bears:
			if err := s.save(ctx, nil, a.records(message)...); err != nil {
				return nil, err
			}
			return s.find(ctx, api.BridgeFindInput{ID: message})
		}
	}
	return nil, nil
}
