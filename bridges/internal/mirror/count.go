package mirror

import (
	"context"
	"maps"
)

// keyCount holds a Counter's count.
const keyCount = "count"

func (s *session) resumeCount() {
	if service, counts := s.Service.(Counter); counts {
		service.ResumeCount(s.saved(keyCount))
	}
}

// withCount returns a change of the state that also saves the service's count, if that has moved.
func (s *session) withCount(state map[string]string) map[string]string {
	service, counts := s.Service.(Counter)
	if !counts || service.Count() == s.saved(keyCount) {
		return state
	}
	change := map[string]string{keyCount: service.Count()}
	maps.Copy(change, state)
	return change
}

// endDoubts finds out what became of the last post to a room before the next one goes there, since a Counter could take one for the other.
// Finding a post may have used up the turn, unless it is the one with this key, which then needs no sending.
func (s *session) endDoubts(ctx context.Context, service Counter, room, next string) error {
	for key, a := range s.attempts() {
		if a.Room != room || a.Arrived != "" {
			continue
		}
		var err error
		if a.Arrived, err = service.Recover(ctx, a.Room, a.Mark); err != nil {
			return err
		}
		if a.Arrived == "" {
			err = s.save(ctx, without(key, nil))
		} else if err = s.saveAttempt(ctx, key, a); err == nil && key != next {
			err = &BusyError{}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
