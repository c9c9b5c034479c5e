package mirror

import (
	"cmp"
	"context"
	"errors"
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
	if target, err = s.decisionBehind(ctx, u, target); err != nil {
		return err
	}
	if u.Private && !meantForTeam(u, target) {
		return s.tell(ctx, u, words.New("private.not_posted"))
	}
	record := api.BridgeMessage{ID: u.Message, Project: target.Project, Task: target.Task, PrivateTo: u.privateTo()}
	message, err := s.compose(ctx, u, target)
	if err != nil {
		return err
	}
	if done, err := s.joinTask(ctx, u, target, message); err != nil || done {
		return err
	}
	ask, toAsk := strings.CutPrefix(target.Subject, subjectAsk)
	if toAsk {
		if takenBack, err := s.missAnswer(ctx, u, ask, &message); err != nil {
			return err
		} else if takenBack {
			return s.keepTakenBack(ctx, u, message, record)
		}
	}
	var refusal *api.Error
	if message.Answers != "" && u.Origin == "" && len(message.Attachments) == 0 {
		var taken *api.Ask
		if taken, refusal, err = s.answer(ctx, u, ask, message.Text); err != nil {
			return err
		} else if taken != nil {
			return s.followAnswer(ctx, u, *taken, record)
		}
		if refusal == nil || refusal.Code != api.CodeConflict { // what comes too late still goes to the asker
			message.Answers = ""
		}
	}
	if cited, err := s.cite(ctx, u, target); err != nil {
		return err
	} else if cited != 0 {
		message.ReplyTo = cited
	}
	event, err := s.chatRecorded(ctx, u, message, record)
	if err != nil || event.Type != api.EventMessage { // with files, the tracker itself makes it the answer
		return err
	}
	if err := s.followVoice(ctx, u, event); err != nil {
		return err
	}
	if err := s.explain(ctx, u, toAsk || len(event.Data.Mentions) > 0); err != nil {
		return err
	}
	return s.undecided(ctx, u, target, event, refusal)
}

// chatRecorded is send, with the record that ties the update to its event.
func (s *session) chatRecorded(ctx context.Context, u Update, in api.ChatSendInput, record api.BridgeMessage) (api.Event, error) {
	if err := s.noteVoicePlace(ctx, u); err != nil {
		return api.Event{}, err
	}
	if err := s.overtake(ctx, u); err != nil {
		return api.Event{}, err
	}
	s.storing.Lock()
	defer s.storing.Unlock()
	event, err := s.send(ctx, in)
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
	return event, s.save(ctx, handle, u.records(record, in.Attachments)...)
}

func idsOf(files []api.File) (ids []string) {
	for _, file := range files {
		ids = append(ids, file.ID)
	}
	return ids
}

// chat writes an update in a thread.
func (s *session) chat(ctx context.Context, u Update, thread api.BridgeMessage) (api.Event, error) {
	message, err := s.compose(ctx, u, thread)
	if err != nil {
		return api.Event{}, err
	}
	return s.send(ctx, message)
}

// compose makes a message of an update, and copies its files to the board.
func (s *session) compose(ctx context.Context, u Update, thread api.BridgeMessage) (in api.ChatSendInput, err error) {
	text, err := s.textOf(ctx, u)
	if err != nil {
		return in, err
	}
	author := u.byAuthor()
	in = api.ChatSendInput{Write: s.writeFor(author), Text: text, Project: thread.Project, Task: thread.Task,
		ReplyTo: thread.Seq, Guest: clip(author.From.Name, 200)}
	whole, err := s.upload(ctx, u, &in)
	if err != nil {
		return in, err
	}
	switch ask, toAsk := strings.CutPrefix(thread.Subject, subjectAsk); {
	case !toAsk:
		in.Text, err = s.markIfOvertaken(ctx, u, in.Text)
	case whole && !u.Unreadable:
		in.Answers = ask
	default:
		in.ReplyTo = 0 // or the tracker would take the recordings in half an answer for the answer
	}
	// Neither somebody else's words nor the names of lost files ask anything of an agent.
	in.Quiet = len(in.Attachments) == 0 && richtext.OnlyQuotes(text)
	return in, err
}

// send returns an empty event for a message that was stored just before a crash, in other words than today's.
func (s *session) send(ctx context.Context, in api.ChatSendInput) (api.Event, error) {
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

// answer returns no Ask for words that are no answer: a guest's, late ones, or neither yes nor no to a permission.
// It returns the tracker's refusal instead, if there was one.
func (s *session) answer(ctx context.Context, u Update, id, text string) (*api.Ask, *api.Error, error) {
	ask, err := api.AskGet.Call(ctx, s.socket, api.AskInput{Ask: id})
	if err == nil {
		decides := ask.Kind == api.AskPermission || ask.From == ""
		if ask.Kind == api.AskPermission {
			text = permissionWords[strings.ToLower(strings.Trim(text, " .!"))]
		}
		if text == "" || decides && u.Reworded {
			return nil, nil, nil
		}
		ask, err = api.AskAnswer.Call(ctx, s.socket, api.AskAnswerInput{Write: s.writeFor(u), Ask: id, Answer: text})
	}
	switch refusal, _ := errors.AsType[*api.Error](err); api.CodeOf(err) {
	case api.CodeForbidden, api.CodeConflict, api.CodeNotFound, api.CodeInvalid:
		return nil, refusal, nil
	}
	return &ask, nil, err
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
