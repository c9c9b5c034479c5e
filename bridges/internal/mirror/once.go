package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

const (
	// keySending is followed by the fingerprint of a post that may or may not have arrived.
	keySending = "sending."
	// mostDoubts bounds the attempts that are kept, since a reply that was given up is never sent again.
	mostDoubts = 20
)

// attempt is saved before a post is sent, and removed together with the saving of its outcome.
type attempt struct {
	Room string    `json:"room"`
	Mark string    `json:"mark"`
	At   time.Time `json:"at"`
	// Arrived is the post, if a Counter has found it.
	Arrived string `json:"arrived,omitempty"`
	// Over, unless empty, is a post whose text is being replaced by Text. Any service can do that twice.
	Over string        `json:"over,omitempty"`
	Text richtext.Text `json:"text,omitempty"`
	// Reply marks a queued reply, which is sent again in the same words and so finds its own attempt.
	Reply bool `json:"reply,omitempty"`
	// The rest is what is saved if the post turns out to have arrived.
	State     map[string]string   `json:"state,omitempty"`
	About     []api.BridgeMessage `json:"about,omitempty"`
	Listed    []api.BridgeMessage `json:"listed,omitempty"`
	PrivateTo string              `json:"private_to,omitempty"`
}

func (a attempt) isPublishers() bool { return !a.Reply && (len(a.State) > 0 || len(a.About) > 0) }

func (a attempt) records(id string) []api.BridgeMessage {
	return card{about: a.About, listed: a.Listed, privateTo: a.PrivateTo}.records(id)
}

// sendOnce sends a post and saves its record together with state.
// It first looks for what an earlier attempt has left, be that this instance's or another's.
func (s *session) sendOnce(ctx context.Context, c card, post Post, state map[string]string) (id string, err error) {
	if c.isQueued() {
		if err := c.recheck(ctx); err != nil {
			return "", err
		}
	}
	key := keySending + fingerprint(post)
	if service, counts := s.Service.(Counter); counts {
		if err := s.endDoubts(ctx, service, post.Room, key); err != nil {
			return "", err
		}
	}
	a, doubtful := s.attempts()[key]
	if doubtful {
		id, err = s.recover(ctx, a)
	} else if a.Mark, err = s.Service.NewMark(ctx, post); err == nil {
		a.Room, a.At, a.About, a.PrivateTo, a.Reply = post.Room, time.Now(), c.about, c.privateTo, c.isQueued()
		if !a.Reply {
			a.State, a.Listed = state, c.listed[:min(len(c.listed), mostListed)]
		}
		err = s.saveAttempt(ctx, key, a)
	}
	if post.Mark = a.Mark; id == "" && err == nil {
		id, err = s.Service.Send(ctx, post)
	}
	switch _, unsent := errors.AsType[*UnsentError](err); {
	case unsent, errors.Is(err, ErrRefused):
		if err := s.save(ctx, without(key, nil)); err != nil {
			return "", err
		}
	case err == nil:
		if state = without(key, state); c.idKey != "" {
			state[c.idKey] = id
		}
		err = s.save(ctx, s.withCount(state), c.records(id)...)
	}
	return id, err
}

func (s *session) recover(ctx context.Context, a attempt) (id string, err error) {
	if a.Arrived != "" {
		return a.Arrived, nil
	}
	return s.Service.Recover(ctx, a.Room, a.Mark)
}

// editOnce replaces a post's text by one that shows more, and saves its records together with state.
// After a crash in between, a successor finishes this, where it would otherwise show the same again in a new post.
func (s *session) editOnce(ctx context.Context, id string, c card, state map[string]string) error {
	a := attempt{At: time.Now(), Over: id, Text: c.text, State: state, About: c.about}
	if err := s.saveAttempt(ctx, keySending+id, a); err != nil {
		return err
	}
	return s.finishEdit(ctx, a)
}

func (s *session) finishEdit(ctx context.Context, a attempt) error {
	switch err := s.edit(ctx, a.Over, a.Text); {
	case errors.Is(err, ErrRefused):
		return cmp.Or(s.save(ctx, without(keySending+a.Over, nil)), err)
	case err != nil:
		return err
	}
	return s.save(ctx, without(keySending+a.Over, a.State), a.records(a.Over)...)
}

// fingerprint leaves out whether a post is silent, which depends on the hour.
func fingerprint(post Post) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q", post.Room, post.ReplyTo, post.Text.String(), post.Buttons) // a hash takes everything
	if post.OpensTopic {
		sum.Write([]byte("topic"))
	}
	if post.File != nil {
		sum.Write([]byte(post.File.Name))
		sum.Write(post.File.Content)
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// without returns a change of the state that also removes key.
func without(key string, state map[string]string) map[string]string {
	change := map[string]string{key: ""}
	maps.Copy(change, state)
	return change
}

func (s *session) attempts() map[string]attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	attempts := map[string]attempt{}
	for key, value := range s.state {
		if a := (attempt{}); strings.HasPrefix(key, keySending) && json.Unmarshal([]byte(value), &a) == nil {
			attempts[key] = a
		}
	}
	return attempts
}

func (s *session) saveAttempt(ctx context.Context, key string, a attempt) error {
	value, err := json.Marshal(a)
	if err != nil {
		return err
	}
	change, others := map[string]string{key: string(value)}, s.attempts()
	maps.DeleteFunc(others, func(_ string, other attempt) bool { return len(other.State) > 0 })
	if len(others) >= mostDoubts {
		change[slices.MinFunc(slices.Collect(maps.Keys(others)), func(a, b string) int { return others[a].At.Compare(others[b].At) })] = ""
	}
	return s.save(ctx, s.withCount(change))
}

// settleAttempts comes before the lanes resume. What was in doubt would not be sent again in the same
// words, since it may have been edited since, or be packed together with what has come meanwhile.
func (p *publisher) settleAttempts(ctx context.Context) error {
	for key, a := range p.attempts() {
		if a.Over != "" {
			if err := p.finishEdit(ctx, a); err != nil && !errors.Is(err, ErrRefused) {
				return err
			}
			continue
		}
		if !a.isPublishers() {
			continue
		}
		err := p.transmit(ctx, func(ctx context.Context, room string) error {
			a, doubtful := p.attempts()[key]
			if !doubtful { // a reply has gone first, and found that it did not arrive
				return nil
			}
			id, err := p.recover(ctx, a)
			switch {
			case id != "":
				return p.save(ctx, p.withCount(without(key, a.State)), a.records(id)...)
			case err == nil, errors.Is(err, ErrRefused), a.Room != room && errors.Is(err, ErrCannotPost):
				return p.save(ctx, without(key, nil))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
