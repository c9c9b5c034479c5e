package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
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
	text, err := s.markdown(ctx, u.Text)
	if err != nil {
		return err
	}
	record := api.BridgeMessage{ID: u.Message, Project: target.Project, Task: target.Task}
	if ask, ok := strings.CutPrefix(target.Subject, subjectAsk); ok && len(u.Files) == 0 {
		if taken, err := s.answer(ctx, u, ask, text); err != nil {
			return err
		} else if taken != nil {
			return s.followAnswer(ctx, u, *taken, record)
		}
	}
	in := api.ChatSendInput{Write: s.writeFor(u), Text: text, Project: target.Project, Task: target.Task,
		ReplyTo: target.Seq, Guest: clip(u.From.Name, 200)}
	if err := s.upload(ctx, u, &in); err != nil {
		return err
	}
	if len(in.Attachments) > 0 {
		record.Subject = subjectFile + in.Attachments[0]
	}
	event, err := api.ChatSend.Call(ctx, s.socket, in)
	// A person's words are not lost because they answer something that has left the board.
	if api.CodeOf(err) == api.CodeNotFound && in.ReplyTo != 0 {
		in.ReplyTo = 0
		event, err = api.ChatSend.Call(ctx, s.socket, in)
	}
	if api.CodeOf(err) == api.CodeConflict {
		return nil // stored just before a crash, in other words than today's
	}
	if err != nil {
		return err
	}
	record.Seq, record.Project = event.Seq, event.Project
	if event.Data.Guest != "" {
		event.Actor = ""
	}
	return s.save(ctx, s.handleOf(u.From, event.Actor), record)
}

// target finds the thread of an update: that of the message which it answers, or else its topic's project.
func (s *session) target(ctx context.Context, u Update) (api.BridgeMessage, error) {
	topic := api.BridgeMessage{Project: s.projectOf(u)}
	shown, err := s.recordsOf(ctx, u.ReplyTo)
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

// upload attaches an update's files, and names in the text any that cannot be had.
func (s *session) upload(ctx context.Context, u Update, in *api.ChatSendInput) error {
	for i, file := range u.Files {
		stored, err := s.copyFile(ctx, file, in.Project, client.UploadOptions{Attachment: true, ContentType: file.ContentType,
			OnBehalfOf: in.OnBehalfOf, IdempotencyKey: in.IdempotencyKey + ":" + strconv.Itoa(i)})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			s.Logger.Warn("cannot copy an attachment", "error", err)
			in.Text = strings.TrimSpace(in.Text + "\n\n" + s.say(words.New("room.file_in_room", "file", file.Name)))
		default:
			in.Attachments = append(in.Attachments, stored.ID)
		}
	}
	return nil
}

// copyFile waits for the tracker however long it is away, but gives up on a file that the service keeps failing to hand over.
func (s *session) copyFile(ctx context.Context, file File, project string, opts client.UploadOptions) (api.File, error) {
	content, err := s.Service.Fetch(ctx, file.ID)
	for failures := 0; err != nil; failures++ {
		if errors.Is(err, ErrRefused) || failures == maxFaults || s.backOff(ctx, failures) != nil {
			return api.File{}, err
		}
		content, err = s.Service.Fetch(ctx, file.ID)
	}
	for failures := 0; ; failures++ {
		stored, err := s.Tracker.Upload(ctx, project, file.Name, bytes.NewReader(content), opts)
		if !isTemporary(err) || s.backOff(ctx, failures) != nil {
			return stored, err
		}
	}
}

func (s *session) storeEdit(ctx context.Context, u Update) error {
	stored, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	if err != nil || len(stored) == 0 || stored[0].Seq == 0 || len(u.Text) == 0 {
		return err
	}
	text, err := s.markdown(ctx, u.Text)
	if err != nil {
		return err
	}
	_, err = api.ChatEdit.Call(ctx, s.socket, api.ChatEditInput{Write: s.writeFor(u), Seq: stored[0].Seq, Text: text})
	return err
}
