package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// store makes a person's message an answer to the Ask that it replies to, or else a chat message.
func (s *session) store(ctx context.Context, u Update) error {
	if stored, err := s.find(ctx, api.BridgeFindInput{ID: u.Message}); err != nil || len(stored) > 0 {
		return err
	}
	target, err := s.target(ctx, u)
	if err != nil {
		return err
	}
	if u.Private && !meantForTeam(u, target) {
		return s.tell(ctx, u, words.New("private.not_posted"))
	}
	record := api.BridgeMessage{ID: u.Message, Project: target.Project, Task: target.Task, PrivateTo: u.privateTo()}
	ask, toAsk := strings.CutPrefix(target.Subject, subjectAsk)
	if toAsk && len(u.Files) == 0 && u.Origin == "" && !u.Unreadable {
		text, err := s.markdown(ctx, s.asWords(u))
		if err != nil {
			return err
		}
		if taken, err := s.answer(ctx, u, ask, text); err != nil {
			return err
		} else if taken != nil {
			return s.followAnswer(ctx, u, *taken, record)
		}
	}
	if target, err = s.cite(ctx, u, target); err != nil {
		return err
	}
	event, err := s.chatRecorded(ctx, u, target, record)
	if err != nil || event.Seq == 0 {
		return err
	}
	if err := s.followVoice(ctx, u, event); err != nil {
		return err
	}
	return s.explain(ctx, u, toAsk || len(event.Data.Mentions) > 0)
}

// chatRecorded is chat, with the record that ties the update to its event.
func (s *session) chatRecorded(ctx context.Context, u Update, thread, record api.BridgeMessage) (api.Event, error) {
	if err := s.noteVoicePlace(ctx, u); err != nil {
		return api.Event{}, err
	}
	s.storing.Lock()
	defer s.storing.Unlock()
	event, err := s.chat(ctx, u, thread)
	if err != nil || event.Seq == 0 {
		return event, err
	}
	var handle map[string]string
	switch {
	case u.Origin != "":
	case event.Data.Guest != "":
		handle = s.handleOf(u.From, "")
	default:
		handle = s.handleOf(u.From, event.Actor)
	}
	record.Seq, record.Project = event.Seq, event.Project
	var stored []string
	for _, file := range event.Data.Attachments {
		stored = append(stored, file.ID)
	}
	return event, s.save(ctx, handle, u.records(record, stored)...)
}

// chat writes an update in a thread. The event is empty if it was stored just before a crash, in other words than today's.
func (s *session) chat(ctx context.Context, u Update, thread api.BridgeMessage) (api.Event, error) {
	text, err := s.textOf(ctx, u)
	if err != nil {
		return api.Event{}, err
	}
	author := u.byAuthor()
	in := api.ChatSendInput{Write: s.writeFor(author), Text: text, Project: thread.Project, Task: thread.Task,
		ReplyTo: thread.Seq, Guest: clip(author.From.Name, 200)}
	if err := s.upload(ctx, u, &in); err != nil {
		return api.Event{}, err
	}
	if ask, ok := strings.CutPrefix(thread.Subject, subjectAsk); ok && len(in.Attachments) > 0 {
		in.Answers = ask
	}
	event, err := api.ChatSend.Call(ctx, s.socket, in)
	// A person's words are not lost because they answer something that has left the board.
	if api.CodeOf(err) == api.CodeNotFound && (in.ReplyTo != 0 || in.Answers != "") {
		in.ReplyTo, in.Answers = 0, ""
		event, err = api.ChatSend.Call(ctx, s.socket, in)
	}
	if api.CodeOf(err) == api.CodeConflict {
		return api.Event{}, nil
	}
	return event, err
}

// target finds the thread of an update: that of the message which it answers, or else its topic's project.
func (s *session) target(ctx context.Context, u Update) (api.BridgeMessage, error) {
	topic := api.BridgeMessage{Project: s.projectOf(u)}
	shown, err := s.answered(ctx, u)
	if err != nil || len(shown) == 0 {
		return topic, err
	}
	if len(shown) > 1 && u.Quote != "" {
		if quoted, err := s.quoted(ctx, shown, u.Quote); err != nil || quoted.Seq != 0 {
			return quoted, err
		}
	}
	last := shown[len(shown)-1]
	// A reply to a pack from several threads must not wake whoever happened to write last.
	if slices.ContainsFunc(shown, func(m api.BridgeMessage) bool { return m.Project != last.Project || m.Task != last.Task }) {
		return topic, nil
	}
	if last.Subject == subjectDigest {
		last.Seq = 0
	}
	if last.Seq == 0 {
		last.Project = cmp.Or(last.Project, topic.Project)
	}
	return last, nil
}

// quoted returns the message of a pack that holds the quote.
func (s *session) quoted(ctx context.Context, pack []api.BridgeMessage, quote string) (api.BridgeMessage, error) {
	for _, message := range pack {
		event, err := s.event(ctx, message.Seq)
		if err != nil {
			return api.BridgeMessage{}, err
		}
		if strings.Contains(richtext.FromMarkdown(event.Data.Text).String(), quote) {
			return message, nil
		}
	}
	return api.BridgeMessage{}, nil
}

// answer returns nil for words that are no answer: a guest's, late ones, or neither yes nor no to a permission.
func (s *session) answer(ctx context.Context, u Update, id, text string) (*api.Ask, error) {
	ask, err := api.AskGet.Call(ctx, s.socket, api.AskInput{Ask: id})
	if err == nil {
		if ask.Kind == api.AskPermission {
			text = permissionWords[strings.ToLower(strings.Trim(text, " .!"))]
		}
		if text == "" {
			return nil, nil
		}
		ask, err = api.AskAnswer.Call(ctx, s.socket, api.AskAnswerInput{Write: s.writeFor(u), Ask: id, Answer: text})
	}
	switch api.CodeOf(err) {
	case api.CodeForbidden, api.CodeConflict, api.CodeNotFound, api.CodeInvalid:
		return nil, nil
	}
	return &ask, err
}

// followAnswer lets an edit in the room reach the answer's words, and offers the options again if those settled nothing.
func (s *session) followAnswer(ctx context.Context, u Update, ask api.Ask, record api.BridgeMessage) error {
	record.Seq = ask.Seq
	if err := s.save(ctx, nil, record); err != nil || ask.State != api.AskOpen {
		return err
	}
	c := s.askCard(ask)
	c.text = richtext.Join("\n\n", richtext.Plain(s.say(words.New("room.still_open"))), c.text)
	return s.reply(ctx, u, c)
}
