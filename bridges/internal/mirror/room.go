package mirror

import (
	"context"
	"errors"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// Keys of the saved state.
const (
	keyCursor     = "cursor"
	keyNamedRoom  = "room.named"
	keyFormerRoom = "room.former"
	keyTopic      = "topic."
	keyHandle     = "handle."
	keyLane       = "lane."
)

func (s *session) room() string {
	if room := s.settings().Room; room != nil {
		return room.ID
	}
	return ""
}

// isOurRoom accepts the room's former id too, since updates from before a move may still be waiting.
func (s *session) isOurRoom(room string) bool {
	return s.room() != "" && (room == s.room() || room == s.saved(keyFormerRoom))
}

// joinNamedRoom obeys the operator's choice once, so that a restart does not undo a move.
func (s *session) joinNamedRoom(ctx context.Context) error {
	if s.Room == "" || s.Room == s.saved(keyNamedRoom) {
		return nil
	}
	if err := s.join(ctx, api.BridgeRoom{ID: s.Room}, ""); err != nil {
		return err
	}
	return s.save(ctx, map[string]string{keyNamedRoom: s.Room, keyFormerRoom: ""})
}

// join takes a room. The first room hears what happens from now on, not the whole history.
func (s *session) join(ctx context.Context, room api.BridgeRoom, code string) error {
	if s.room() == "" {
		log, err := api.EventList.Call(ctx, s.socket, api.EventListInput{Page: api.Page{Limit: 1}})
		if err != nil {
			return err
		}
		if err := s.save(ctx, lanesAt(log.Head)); err != nil {
			return err
		}
	}
	return s.pair(ctx, room, code)
}

// followMove moves to the new id of the room.
func (s *session) followMove(ctx context.Context, from, to string) error {
	room := s.settings().Room
	if room == nil || room.ID != from {
		return nil
	}
	if err := s.save(ctx, map[string]string{keyFormerRoom: from}); err != nil {
		return err
	}
	return s.pair(ctx, api.BridgeRoom{ID: to, Title: room.Title}, "")
}

func (s *session) pair(ctx context.Context, room api.BridgeRoom, code string) error {
	s.settingsMu.Lock()
	defer s.settingsMu.Unlock()
	bridge, err := api.BridgePair.Call(ctx, s.socket, api.BridgePairInput{BridgeWrite: s.write(), Room: room, Code: code})
	if err == nil {
		s.locked(func() { s.bridge = bridge })
		signal(s.newEvents)
	}
	return err
}

// inspect learns how the bot stands in the room. A temporary failure keeps what was known.
func (p *publisher) inspect(ctx context.Context) error {
	room := p.room()
	var standing Standing
	err := within(ctx, time.Now().Add(2*answerTime), func(ctx context.Context) (err error) {
		standing, err = p.Service.Inspect(ctx, room)
		return err
	})
	p.observe(writing, err)
	if p.inspectAt = time.Now().Add(inspectEvery); err != nil {
		p.inspectAt = time.Now().Add(10 * p.Second) // so that a recovery shows soon
	}
	if moved, ok := errors.AsType[*MovedError](err); ok {
		return p.followMove(ctx, room, moved.Room)
	}
	switch {
	case ctx.Err() != nil, errors.Is(err, ErrUnauthorized):
		return err
	case errors.Is(err, ErrCannotPost):
		p.shutOut = true
		p.raise(warnCannotPost, err)
	case err != nil:
		p.Logger.Warn("cannot inspect the room", "error", err)
	default:
		p.locked(func() { p.standing = standing })
		if p.shutOut {
			p.shutOut = false
			p.warn(warnCannotPost, false)
		}
		p.warn(warnPrivacy, standing.PrivacyMode)
		signal(p.changed)
	}
	return nil
}

// topic returns a project's topic, or "" for the room itself. It is made on first use, which takes up the turn.
func (s *session) topic(ctx context.Context, room, project string) (string, error) {
	if !s.hasTopics() || project == "" {
		return "", nil
	}
	if id := s.saved(topicKey(room, project)); id != "" {
		return id, nil
	}
	name := project
	if p, err := api.ProjectGet.Call(ctx, s.socket, api.ProjectInput{Project: project}); err == nil {
		name = clip(project+" · "+p.Name, 60)
	}
	_, err := s.sendOnce(ctx, card{idKey: topicKey(room, project)}, Post{Room: room, Text: richtext.Plain(name), OpensTopic: true}, nil)
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrCannotPost) {
		s.warn(warnNoTopics, true)
		return "", nil
	}
	if err != nil {
		return "", err
	}
	s.warn(warnNoTopics, false)
	return "", &BusyError{}
}

func (s *session) hasTopics() (topics bool) {
	s.locked(func() { topics = s.standing.Topics })
	return topics
}

// projectOf returns the project whose topic an update is in, or "".
func (s *session) projectOf(u Update) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, id := range s.state {
		if project, ok := strings.CutPrefix(key, topicKey(u.Room.ID, "")); ok && id == u.Topic && id != "" {
			return project
		}
	}
	return ""
}

func topicKey(room, project string) string { return keyTopic + room + "." + project }
