package mirror

import (
	"context"

	"uix.su/teamboard/internal/words"
)

// explain tells the sender of a stored message if it has done less than they would think.
func (s *session) explain(ctx context.Context, u Update, addressed bool) error {
	switch {
	case u.Unreadable:
		return s.tell(ctx, u, words.New("room.unreadable"))
	case u.Private:
		return s.tell(ctx, u, words.New("private.posted"))
	case addressed && u.From.Admin && u.Origin == "":
		return s.tell(ctx, u, guestAdvice(u.From))
	}
	return nil
}

// tell answers an update with a remark.
func (s *session) tell(ctx context.Context, u Update, says words.Phrase) error {
	if may, err := s.mayTell(ctx, u); !may {
		return err
	}
	return s.remark(ctx, u, says)
}

func (s *session) mayTell(ctx context.Context, u Update) (bool, error) {
	member, err := s.memberOf(ctx, u.From)
	return err == nil && s.serves(u) && (member != "" || u.From.Admin || s.mayAnswerGuest()), err
}

// serves reports whether the bridge acts on what is written where this update is. A private one has passed admit.
func (s *session) serves(u Update) bool { return u.Private || s.isOurRoom(u.Room.ID) }

// guestAdvice says how a guest can come to do more than talk.
func guestAdvice(guest Person) words.Phrase {
	if guest.Shared {
		return words.New("room.shared_name")
	}
	return words.New("room.guest")
}
