package mirror

import (
	"context"

	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// withChoiceHint says how to choose where there are no buttons. The service lists the choices after it.
func (s *session) withChoiceHint(post Post) Post {
	if s.Dialect.Reactions && len(post.Buttons) > 0 {
		post.Text = richtext.Join("\n\n", post.Text, richtext.Plain(s.say(words.New("room.how_to_choose"))))
	}
	return post
}

// otherReaction tells a linked person that a reaction which is none of the choices has decided nothing.
func (s *session) otherReaction(ctx context.Context, u Update) error {
	if member, err := s.memberOf(ctx, u.From); err != nil || member == "" {
		return err
	}
	return s.acknowledgeInThread(ctx, u, s.say(words.New("room.not_a_choice")))
}

// acknowledgeInThread answers a choice with a post, which everybody reads, and so names the person.
func (s *session) acknowledgeInThread(ctx context.Context, u Update, text string) error {
	member, err := s.memberOf(ctx, u.From)
	if err != nil || member == "" && !s.mayAnswerGuest() {
		return err
	}
	name := richtext.Styled(u.From.Name, richtext.Format{Mention: u.From.ID})
	return s.reply(ctx, u, card{text: richtext.Join(" ", name, richtext.Plain(text))})
}
