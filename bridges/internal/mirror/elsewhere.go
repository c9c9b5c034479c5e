package mirror

import (
	"context"
	"slices"

	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// pointToRoom tells a linked person that a command does nothing in a group that is not the room. Anybody else there hears nothing.
func (s *session) pointToRoom(ctx context.Context, u Update) error {
	if !u.isOrder() || !slices.ContainsFunc(Commands(""), func(c Command) bool { return c.Name == u.Command }) {
		return nil
	}
	member, err := s.memberOf(ctx, u.From)
	if member != "" && s.mayAnswerStranger(Person{ID: u.Room.ID + " " + u.From.ID}) {
		s.sayElsewhere(ctx, u, words.New("room.elsewhere"))
	}
	return err
}

// sayElsewhere tries once to answer in a group that is not the room.
func (s *session) sayElsewhere(ctx context.Context, u Update, says words.Phrase) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := s.Service.Send(ctx, Post{Room: u.Room.ID, Topic: u.Topic, Text: richtext.Plain(s.say(says))}); err != nil {
		s.Logger.Warn("cannot answer in another group", "error", err)
	}
}
