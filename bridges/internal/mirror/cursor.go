package mirror

import "context"

// memoDone is followed by the key of an update that has been acted on.
const memoDone = "done "

// receiveOnce passes over an update that a saved cursor brings again. The tracker would
// store nothing twice, but the bot would repeat its answers.
func (s *session) receiveOnce(ctx context.Context, parts []Update) error {
	if !s.SavesCursor {
		return s.receiveParts(ctx, parts)
	}
	key := memoDone + parts[len(parts)-1].Key
	if done, err := s.memo(ctx, key); err != nil || done != "" {
		return err
	}
	if err := s.receiveParts(ctx, parts); err != nil {
		return err
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return s.saveMemo(ctx, key, "yes")
}
