package mirror

import (
	"context"
	"slices"
)

// While an update is put aside, its sender may edit or delete it.

// waiting returns those of the updates put aside that match, the oldest first.
func (s *session) waiting(match func(aside) bool) []aside {
	waiting, _ := s.asides()
	waiting = slices.DeleteFunc(waiting, func(a aside) bool { return !match(a) })
	slices.SortFunc(waiting, func(a, b aside) int { return a.Since.Compare(b.Since) })
	return waiting
}

// waitingFor returns what waits of one message: the message itself, or its album, and then its edits.
func (s *session) waitingFor(message string) []aside {
	return s.waiting(func(a aside) bool {
		return a.Update.Message == message || slices.ContainsFunc(a.Album, func(part Update) bool { return part.Message == message })
	})
}

func (s *session) newestFor(message string) (key string) {
	for _, a := range s.waitingFor(message) {
		key = a.Update.Key
	}
	return key
}

// isCurrent is false for a waiting update that has been edited or deleted since its attempt began, or may have been unread.
func (s *session) isCurrent(u Update) bool {
	if u.aside == nil || u.aside.full {
		return true
	}
	return u.aside.newest == s.newestFor(u.Message) && (s.caughtUp.Load() || u.aside.last)
}

// asEdited gives a waiting message the words that its sender has put there since, so that no agent starts from the old ones.
// An edit neither runs a command nor changes one.
func (s *session) asEdited(u Update) Update {
	for _, a := range s.waitingFor(u.Message) {
		if edit := a.Update; edit.Edited && !u.Edited && u.Command == "" && edit.Origin == u.Origin {
			u.Text, u.Reworded = s.asWords(edit), true
		}
	}
	return u
}

// editInTurn has an edit wait for what is ahead of it, and reports whether it is still the last.
func (s *session) editInTurn(u Update) (isLast bool, err error) {
	waiting := s.waitingFor(u.Message)
	own := slices.IndexFunc(waiting, func(a aside) bool { return a.Update.Key == u.Key })
	switch {
	case own >= 0 && own < len(waiting)-1:
		return false, nil
	case len(waiting) > 0 && own != 0 && u.mayWait():
		return false, errNotYet
	}
	return true, nil
}

// withdraw gives up what waits of a message that has been deleted in the room.
func (s *session) withdraw(ctx context.Context, message string) error {
	gone := map[string]string{}
	for _, a := range s.waitingFor(message) {
		gone[keyAside+a.Update.Key] = ""
	}
	if len(gone) == 0 {
		return nil
	}
	return s.save(ctx, gone)
}
