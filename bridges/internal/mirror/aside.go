package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// An update that has to wait for a file or for a recording's words is put aside. It is saved in the tracker, since the service
// will not offer it again, and tried in the background while the listener goes on.

const (
	// keyAside is followed by the update's key.
	keyAside = "aside."
	// asideTime is how long an update may wait. Then it is acted on without what it lacks.
	asideTime = time.Hour
	// asideBytes is the share of the saved state that they may take together.
	asideBytes = 64 << 10
	// memoOvertaken is followed by the key of an update whose sender has written again since.
	memoOvertaken = "overtaken "
)

var (
	errNotYet = errors.New("the update has to wait")
	// errNoFile is the errNotYet of which the sender is told.
	errNoFile = errors.Join(errNotYet, errors.New("the chat service does not hand over a file"))
)

type aside struct {
	Update Update    `json:"update"`
	Album  []Update  `json:"album,omitempty"`
	Since  time.Time `json:"since"`
	// last says that this attempt must do without what it cannot get, and full that there was no room to wait.
	last, full bool
	// copied holds the files that earlier attempts have got, or a large album would need all its downloads to succeed in a row.
	copied map[string]api.File
}

// mayWait reports whether an update can still be put off.
func (u Update) mayWait() bool { return u.aside == nil || !u.aside.last }

func (s *session) putAside(ctx context.Context, u Update) error {
	a := aside{Update: u, Album: u.album, Since: time.Now()}
	value, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if _, size := s.asides(); size+len(value) > asideBytes {
		u.aside = &aside{Since: a.Since, last: true, full: true, copied: map[string]api.File{}}
		return s.act(ctx, u)
	}
	if err := s.save(ctx, map[string]string{keyAside + u.Key: string(value)}); err != nil {
		return err
	}
	s.background.Go(func() error { return s.retry(ctx, a) })
	return nil
}

// asides returns the updates that wait, and how much of the state they take.
func (s *session) asides() (waiting []aside, size int) { return savedUnder[aside](s, keyAside) }

func (s *session) resumeAsides(ctx context.Context) {
	waiting, _ := s.asides()
	for _, a := range waiting {
		s.background.Go(func() error { return s.retry(ctx, a) })
	}
}

func (s *session) retry(ctx context.Context, a aside) error {
	u := a.Update
	u.album, u.aside, a.copied = a.Album, &a, map[string]api.File{}
	for failures := 0; s.saved(keyAside+u.Key) != ""; {
		a.last = time.Since(a.Since) > asideTime
		err := s.act(ctx, s.asEdited(u))
		switch {
		case err == nil:
			return s.save(ctx, map[string]string{keyAside + u.Key: ""})
		case errors.Is(err, errNoFile):
			// A single stumble is not worth a word.
			if failures++; failures == 3 {
				err = s.once(ctx, "late "+u.Key, func() error { return s.tell(ctx, u, words.New("room.files_late")) })
			}
			if err == nil || errors.Is(err, errNoFile) {
				err = s.backOff(ctx, failures-1)
			}
		case errors.Is(err, errNotYet):
			err = sleep(ctx, max(s.Second, 100*time.Millisecond))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// waitingFor returns what waits of one message, in order: the message itself, or its album, and then its edits.
func (s *session) waitingFor(message string) []aside {
	waiting, _ := s.asides()
	waiting = slices.DeleteFunc(waiting, func(a aside) bool {
		return a.Update.Message != message && !slices.ContainsFunc(a.Album, func(part Update) bool { return part.Message == message })
	})
	slices.SortFunc(waiting, func(a, b aside) int { return a.Since.Compare(b.Since) })
	return waiting
}

// asEdited gives a waiting message the words that its sender has put there since, so that no agent starts from the old ones.
// An edit neither runs a command nor changes one.
func (s *session) asEdited(u Update) Update {
	for _, a := range s.waitingFor(u.Message) {
		if edit := a.Update; edit.Edited && !u.Edited && u.Command == "" && edit.Origin == u.Origin && edit.Version.Files == u.Version.Files {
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

// overtake notes that a message has reached the board before earlier ones of its sender's.
func (s *session) overtake(ctx context.Context, u Update) error {
	waiting, _ := s.asides()
	for _, a := range waiting {
		if a.Update.From.ID == u.From.ID && a.Update.Message != u.Message && (u.aside == nil || a.Since.Before(u.aside.Since)) {
			if err := s.saveMemo(ctx, memoOvertaken+a.Update.Key, "yes"); err != nil {
				return err
			}
		}
	}
	return nil
}

// markIfOvertaken says in a message that it is older than its place, or an agent would obey an order that was taken back meanwhile.
func (s *session) markIfOvertaken(ctx context.Context, u Update, text string) (string, error) {
	if u.aside == nil {
		return text, nil
	}
	overtaken, err := s.memo(ctx, memoOvertaken+u.Key)
	if overtaken != "" {
		text = strings.TrimSpace(text + "\n\n" + s.say(lateMark(u.aside.Since.UTC().Format(time.TimeOnly))))
	}
	return text, err
}
