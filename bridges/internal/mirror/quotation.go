package mirror

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
)

// quotedAccount stands for the author of whatever a person passes on. An identity with a space cannot be linked,
// so the tracker holds it to a guest's rules: it wakes no agent, answers no Ask, and its recordings are not transcribed.
const quotedAccount = "somebody quoted"

// isOrder reports a command that its sender has just typed. One in a forward or an edit is only words.
func (u Update) isOrder() bool { return u.Command != "" && u.Origin == "" && !u.Edited }

// byAuthor returns the update as from whoever wrote its words.
func (u Update) byAuthor() Update {
	if u.Origin != "" {
		u.From = Person{ID: quotedAccount, Name: cmp.Or(stranger.Line(u.Origin), "?")}
	}
	return u
}

// asWords puts back in front of an update's text the command that was not obeyed.
func (s *session) asWords(u Update) richtext.Text {
	if u.Command == "" {
		return u.Text
	}
	return richtext.Join(" ", richtext.Plain(s.Dialect.Prefix+u.Command), u.Text)
}

// textOf is an update as the board stores it. Another's words are a quotation that says where they came from.
func (s *session) textOf(ctx context.Context, u Update) (string, error) {
	text, err := s.markdown(ctx, s.asWords(u))
	if u.Origin != "" {
		text = quote(s.say(words.New("room.passed_on", "person", plainName(u.From.Name), "origin", plainName(u.Origin))), text)
	}
	if u.Unreadable {
		text = strings.TrimSpace(text + "\n\n" + s.say(words.New("room.unreadable_mark")))
	}
	return text, err
}

func quote(heading, text string) string {
	if stranger.Clean(text) == "" {
		return heading
	}
	return heading + "\n\n" + stranger.Quote(text)
}

var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`, "@", "@\u2060", "“", "'", "”", "'")

// plainName keeps a name, which its bearer chose, from being read as markup, a mention or the end of its quotation marks.
func plainName(name string) string { return markup.Replace(clip(stranger.Line(name), 100)) }

// cite stores what a reply answers in another chat, and returns its seq, or 0 if there is no such thing.
// It is a message of its own, since whatever stands in the reply has its sender's authority.
func (s *session) cite(ctx context.Context, u Update, thread api.BridgeMessage) (seq int64, err error) {
	if !u.External || u.Replied == nil || thread.Seq != 0 {
		return 0, nil
	}
	cited := *u.Replied
	cited.Key, cited.Message, cited.Room, cited.Topic, cited.From, cited.aside = u.Key+":cited", u.Message, u.Room, u.Topic, u.From, u.aside
	event, err := s.chat(ctx, cited, thread)
	return event.Seq, err
}
