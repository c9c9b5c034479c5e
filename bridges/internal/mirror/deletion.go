package mirror

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// noteDeletion tells whoever has deleted their message in the room that the board still has it.
// No bridge may erase, since that cannot be undone.
func (s *session) noteDeletion(ctx context.Context, u Update) error {
	if err := s.withdraw(ctx, u.Message); err != nil {
		return err
	}
	shown, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	if err != nil || len(shown) == 0 {
		return err
	}
	record := shown[0]
	if u.From.ID == "" || record.Seq == 0 {
		return nil
	}
	if event, err := s.event(ctx, record.Seq); err != nil || event.Seq == 0 || event.Type == api.EventErased {
		return err
	}
	return s.tell(ctx, u, words.New("room.stays_on_board"))
}
