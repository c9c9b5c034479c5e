package mirror

import (
	"context"
	"regexp"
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
		if _, err := s.cancelCodes(ctx, u); err != nil {
			return err
		}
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
	says := words.New("room.linked", "member", member.Name)
	if s.serves(u) {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(says))})
	}
	s.sayElsewhere(ctx, u, says)
	return nil
}

// linkCode has the shape of the tracker's codes. Those are taken in any case, but only a command is searched so, since many words have twelve letters.
var linkCode = regexp.MustCompile(`\b[A-Z2-7]{12}\b`)

// cancelSeenCodes follows every message that others can read. A code that is still valid then has linked nobody, and any reader could use it.
func (s *session) cancelSeenCodes(ctx context.Context, u Update) error {
	if u.Private {
		return nil
	}
	if cancelled, err := s.cancelCodes(ctx, u); err != nil || !cancelled {
		return err
	}
	if !s.serves(u) {
		s.sayElsewhere(ctx, u, words.New("room.code_seen"))
		return nil
	}
	return s.remark(ctx, u, words.New("room.code_seen"))
}

func (s *session) cancelCodes(ctx context.Context, u Update) (cancelled bool, err error) {
	const mostTried = 5
	ctx, cancel := withGrace(ctx) // or a restart would repeat the answer that has just gone out
	defer cancel()
	text := s.asWords(u).String()
	if u.Command != "" && u.Command != "task" || strings.Contains(text, s.Dialect.Prefix+"link") {
		text = strings.ToUpper(text)
	}
	for _, code := range linkCode.FindAllString(text, mostTried) {
		_, err := api.BridgeLink.Call(ctx, s.socket, api.BridgeLinkInput{BridgeWrite: s.write(), Code: code, Cancel: true})
		if err != nil && api.CodeOf(err) != api.CodeInvalid {
			return cancelled, err
		}
		cancelled = cancelled || err == nil
	}
	return cancelled, nil
}

func (s *session) greet(ctx context.Context, u Update) error {
	text := s.say(words.New("room.connected"))
	if standing, err := s.Service.Inspect(ctx, u.Room.ID); err == nil && standing.PrivacyMode {
		text += "\n\n⚠️ " + s.say(words.New("warning."+warnPrivacy))
	}
	return s.reply(ctx, u, card{text: richtext.Plain(text)})
}
