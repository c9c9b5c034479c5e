package mirror

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
)

// A memo is a short note on a message. It is kept among the records of messages, since the saved state has no room for so many.
const subjectMemo = "memo "

// The kinds of memo. Each is followed by an id of the service.
const (
	memoVersion = "version "
	memoAlbum   = "album "
	memoGroup   = "group "
	memoPlace   = "place "
)

func (s *session) memo(ctx context.Context, key string) (string, error) {
	found, err := s.find(ctx, api.BridgeFindInput{ID: key})
	if len(found) == 0 {
		return "", err
	}
	return strings.TrimPrefix(found[0].Subject, subjectMemo), err
}

func (s *session) saveMemo(ctx context.Context, key, note string) error {
	return s.save(ctx, nil, api.BridgeMessage{ID: key, Subject: subjectMemo + note})
}

// memoOr returns a memo, which becomes note if there is none yet.
func (s *session) memoOr(ctx context.Context, key, note string) (string, error) {
	if saved, err := s.memo(ctx, key); saved != "" || err != nil {
		return saved, err
	}
	return note, s.saveMemo(ctx, key, note)
}

// once calls do unless it has succeeded under this key before.
func (s *session) once(ctx context.Context, key string, do func() error) error {
	if done, err := s.memo(ctx, key); err != nil || done != "" {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return s.saveMemo(ctx, key, "yes")
}
