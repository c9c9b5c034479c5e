package mirror

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// retract follows a deletion in the room. Only its author's deletion takes a message off the board.
func (s *session) retract(ctx context.Context, u Update) error {
	shown, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	if err != nil || len(shown) == 0 {
		return err
	}
	record := shown[0]
	if strings.HasPrefix(record.Subject, subjectThread) {
		record.Subject = "" // so that the task gets a new thread
		return s.save(ctx, nil, record)
	}
	if u.From.ID == "" || record.Seq == 0 {
		return nil
	}
	_, err = api.ChatDelete.Call(ctx, s.socket, api.ChatDeleteInput{Write: s.writeFor(u), Seq: record.Seq})
	switch api.CodeOf(err) {
	case api.CodeNotFound, api.CodeConflict:
		return nil
	case api.CodeForbidden, api.CodeInvalid:
		if event, err := s.event(ctx, record.Seq); err != nil || event.Type == api.EventErased {
			return err
		}
		return s.tell(ctx, u, words.New("room.stays_on_board"))
	}
	return err
}
