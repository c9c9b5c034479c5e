package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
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
	// newest is the key of the last update of its message that waited when this attempt began.
	newest string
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
		a.last, a.newest = time.Since(a.Since) > asideTime, s.newestFor(u.Message)
		err := errNotYet
		if s.isCurrent(u) {
			err = s.act(ctx, s.asEdited(u))
		}
		switch {
		case err == nil:
			return s.save(ctx, map[string]string{keyAside + u.Key: ""})
		case errors.Is(err, errNoFile):
			// A single stumble is not worth a word.
			if failures++; failures == 3 {
				err = s.once(ctx, "late "+u.Key, func() error { return s.tellOfWait(ctx, u) })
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

// tellOfWait says that an update's files are late, unless they have come by the time that it can.
func (s *session) tellOfWait(ctx context.Context, u Update) error {
	if may, err := s.mayTell(ctx, u); !may {
		return err
	}
	text := richtext.Plain(s.say(words.New("room.files_late")))
	return s.queueReply(ctx, u, queuedReply{name: "late", Text: text, While: keyAside + u.Key})
}
