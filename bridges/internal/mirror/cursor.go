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
	return s.once(ctx, memoDone+parts[len(parts)-1].Key, func() error { return s.receiveParts(ctx, parts) })
}
