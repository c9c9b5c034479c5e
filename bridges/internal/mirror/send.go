package mirror

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// card is what the bridge says at one go: a text of any length, and files.
type card struct {
	text    richtext.Text
	buttons []Button
	files   []api.File
	replyTo string
	silent  bool
	// project chooses the topic, unless topic does.
	project, topic string
	// about is recorded for each message of the card, so that a reply or a press finds it.
	about []api.BridgeMessage
	// listed names what a listing quotes.
	listed []api.BridgeMessage
	// privateRoom, unless empty, is the chat of the account privateTo, which gets the card in place of the room.
	privateRoom, privateTo string
	// idKey, unless empty, is the key of the state under which the post's id is saved.
	idKey string
	// recheck is set for a queued reply. It is asked before each attempt whether that may still be posted.
	recheck func(context.Context) error
}

func (c card) isQueued() bool { return c.recheck != nil }

// progress returns the state to save once sent of a card's total messages are out.
type progress func(sent, total int) map[string]string

// deliver posts a card's messages, but for the first skip of them. It returns
// ErrRefused, with the state saved up to the refused message, only if strict;
// otherwise it falls back to plainer words.
func (s *session) deliver(ctx context.Context, c card, skip int, strict bool, state progress) error {
	parts := s.Limits.Message.Split(c.text)
	total := len(parts) + len(c.files)
	for i := skip; i < total; i++ {
		post := Post{Silent: c.silent || i > 0 || s.quiet(time.Now())}
		if i == 0 {
			post.ReplyTo = c.replyTo
		}
		if i == len(parts)-1 {
			post.Buttons = c.buttons
		}
		c := c
		if i < len(parts) {
			if post.Text = parts[i]; len(c.about) == 0 {
				c.about, c.listed = summaryRecords(post.Text), slices.Concat(c.listed, listedTasks(post.Text))
			}
		} else {
			file := c.files[i-len(parts)]
			if err := s.attach(ctx, &post, file); err != nil {
				return err
			}
			c.about = slices.Clone(c.about)
			c.about[0].Subject = subjectFile + file.ID
		}
		err := s.post(ctx, c, post, state(i+1, total))
		if errors.Is(err, ErrRefused) && !strict {
			err = s.postPlainly(ctx, c, post, state(i+1, total))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// postPlainly tries a refused post without formatting, then points to the board, then moves on.
func (s *session) postPlainly(ctx context.Context, c card, post Post, state map[string]string) error {
	plain := richtext.Plain(post.Text.String())
	if post.File != nil {
		plain = richtext.Plain(s.say(words.New("room.file_on_board", "file", post.File.Name)))
	}
	for _, text := range []richtext.Text{plain, richtext.Plain(s.say(words.New("room.refused_post")))} {
		err := s.post(ctx, c, Post{Text: text, Buttons: post.Buttons, Silent: post.Silent}, state)
		if !errors.Is(err, ErrRefused) {
			return err
		}
		s.Logger.Warn("the chat service refused a message", "error", err)
		post.Buttons = nil
	}
	return s.save(ctx, state)
}

// attach loads a file into post, or says where to find one that cannot be sent.
func (s *session) attach(ctx context.Context, post *Post, file api.File) error {
	name := path.Base(file.Path)
	if file.Size > 0 && file.Size <= s.Limits.FileBytes {
		content, err := s.Tracker.Attachment(ctx, file.ID)
		if err == nil {
			post.File = &File{Name: name, ContentType: file.ContentType}
			post.File.Content, err = io.ReadAll(content)
			return errors.Join(err, content.Close())
		}
		if isTemporary(err) {
			return err
		}
	}
	post.Text = richtext.Plain(s.say(words.New("room.file_on_board", "file", name)))
	return nil
}

// post sends one message, and saves its record together with state.
func (s *session) post(ctx context.Context, c card, post Post, state map[string]string) error {
	if s.Dialect.Threads {
		return s.postInThread(ctx, c, post, state)
	}
	return s.postAsPlaced(ctx, c, post, state)
}

func (s *session) postAsPlaced(ctx context.Context, c card, post Post, state map[string]string) error {
	if post = s.withChoiceHint(post); c.privateRoom != "" {
		return s.postPrivately(ctx, c, post, state)
	}
	return s.transmit(ctx, func(ctx context.Context, room string) (err error) {
		if post.Room, post.Topic = room, c.topic; c.topic == "" {
			if post.Topic, err = s.topic(ctx, room, c.project); err != nil {
				return err
			}
		}
		id, err := s.sendOnce(ctx, c, post, state)
		if errors.Is(err, ErrTopicGone) {
			if post.Topic == "" {
				return ErrCannotPost // the room's own topic is closed
			}
			c.topic = ""
			err = errors.Join(err, s.save(ctx, map[string]string{topicKey(room, c.project): ""}))
		}
		if err != nil {
			return err
		}
		s.locked(func() { s.latest = id })
		return nil
	})
}

func (s *session) edit(ctx context.Context, id string, text richtext.Text) error {
	return s.transmit(ctx, func(ctx context.Context, _ string) error { return s.Service.Edit(ctx, id, text) })
}

// transmit calls send at the service's pace, until it succeeds or can never succeed.
func (s *session) transmit(ctx context.Context, send func(ctx context.Context, room string) error) error {
	for failures := 0; ; {
		room, err := s.inTurn(ctx, send)
		if ctx.Err() == nil {
			s.observe(writing, err)
		}
		if _, busy := errors.AsType[*BusyError](err); busy {
			continue
		}
		moved, isMove := errors.AsType[*MovedError](err)
		switch {
		case err == nil:
			s.warn(warnCannotPost, false)
			return nil
		case ctx.Err() != nil, errors.Is(err, ErrRefused), errors.Is(err, ErrUnauthorized), api.CodeOf(err) != "":
			return err
		case isMove:
			err = s.followMove(ctx, room, moved.Room)
		case errors.Is(err, ErrCannotPost):
			s.raise(warnCannotPost, err)
			err = s.backOff(ctx, failures)
		default:
			s.Logger.Warn("cannot post yet", "error", err)
			err = s.backOff(ctx, failures)
		}
		if failures++; err != nil {
			return err
		}
	}
}

func (s *session) inTurn(ctx context.Context, send func(ctx context.Context, room string) error) (room string, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if err := sleep(ctx, time.Until(s.pace.next)); err != nil {
		return "", err
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	room = s.room()
	err = send(ctx, room)
	s.pace.posted(time.Now())
	if busy, ok := errors.AsType[*BusyError](err); ok {
		s.pace.pause(time.Now().Add(busy.Wait))
	}
	return room, err
}

// quiet reports whether now lies within the quiet hours, which may span midnight.
func (s *session) quiet(now time.Time) bool {
	hours, clock := s.settings().Quiet, now.In(s.zone).Format("15:04")
	if hours == nil {
		return false
	}
	if hours.From <= hours.To {
		return hours.From <= clock && clock < hours.To
	}
	return hours.From <= clock || clock < hours.To
}

// isTemporary reports whether a call to the tracker is worth repeating.
func isTemporary(err error) bool {
	code := api.CodeOf(err)
	return err != nil && (code == "" || code == api.CodeUnavailable || code == api.CodeRateLimited)
}
