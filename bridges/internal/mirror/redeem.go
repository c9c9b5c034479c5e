package mirror

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

func (s *session) redeems(u Update) bool {
	return u.isOrder() && (u.Command == s.Dialect.Connect || u.Command == "link")
}

// redeem takes a code: the set-up code while there is no room, or else a person's link code.
// In another group only a right code gets an answer.
func (s *session) redeem(ctx context.Context, u Update) error {
	code := strings.TrimSpace(u.Text.String())
	if code == "" {
		if !s.serves(u) {
			return nil
		}
		return s.help(ctx, u)
	}
	if s.room() == "" && u.Command == s.Dialect.Connect {
		if err := s.join(ctx, u.Room, code); err == nil {
			return s.greet(ctx, u)
		} else if api.CodeOf(err) != api.CodeInvalid {
			return err
		}
	}
	if u.From.Shared {
		return s.tell(ctx, u, words.New("room.shared_link"))
	}
	write := s.write()
	write.IdempotencyKey = s.writeFor(u).IdempotencyKey
	member, err := api.BridgeLink.Call(ctx, s.socket, api.BridgeLinkInput{BridgeWrite: write, Code: code, Account: u.From.ID})
	if err != nil {
		return err
	}
	if err := s.save(ctx, s.handleOf(u.From, member.Name)); err != nil {
		return err
	}
	text := richtext.Plain(s.say(words.New("room.linked", "member", member.Name)))
	if s.serves(u) {
		return s.reply(ctx, u, card{text: text})
	}
	if _, err := s.Service.Send(ctx, Post{Room: u.Room.ID, Text: text}); err != nil {
		s.Logger.Warn("cannot confirm a link", "error", err)
	}
	return nil
}

func (s *session) greet(ctx context.Context, u Update) error {
	text := s.say(words.New("room.connected"))
	if standing, err := s.Service.Inspect(ctx, u.Room.ID); err == nil && standing.PrivacyMode {
		text += "\n\n⚠️ " + s.say(words.New("warning."+warnPrivacy))
	}
	return s.reply(ctx, u, card{text: richtext.Plain(text)})
}
