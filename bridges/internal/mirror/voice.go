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

// A recording is only ever sent as a message. The tracker transcribes it and decides whether it answers a question,
// so no spoken word passes through what reads a command, a verdict or a permission here.

// subjectHeard marks the bot's reply to a voice note, which shows its words or why it has none.
const subjectHeard = "heard"

// followVoice comes after a voice note's record is saved. It tells the sender at once if no words will come.
func (s *session) followVoice(ctx context.Context, u Update, message api.Event) error {
	voice := message.Data.Voice
	if voice == nil || len(voice.Recordings) == 0 {
		return nil
	}
	if key, _ := voice.Recordings[0].Wording.Parts(); key != "voice.not_set_up" {
		return nil
	}
	return s.reply(ctx, u, s.heardCard(message))
}

// withWords reads a message whose words a command needs. The command is put aside until they are there.
func (s *session) withWords(ctx context.Context, u Update, seq int64) (api.Event, error) {
	message, err := s.event(ctx, seq)
	if err == nil && awaitsWords(message) && u.mayWait() {
		err = errNotYet
	}
	return message, err
}

// dictate stores the recordings that came with a command as a message, and returns it with their words.
// It wakes nobody, since an agent would plan the same work a second time.
func (s *session) dictate(ctx context.Context, u Update, project string, stored []api.BridgeMessage) (api.Event, error) {
	if len(stored) > 0 {
		return s.withWords(ctx, u, stored[0].Seq)
	}
	note := u
	note.Key += ":dictated"
	message, err := s.compose(ctx, note, api.BridgeMessage{Project: project})
	if err != nil {
		return api.Event{}, err
	}
	message.Quiet = true
	event, err := s.chatRecorded(ctx, note, message, api.BridgeMessage{})
	if err == nil {
		err = s.followVoice(ctx, u, event)
	}
	if err != nil || event.Seq == 0 {
		return event, err
	}
	return s.withWords(ctx, u, event.Seq)
}

// spokenWords is a message's text without its caption.
func spokenWords(message api.Event) string {
	return api.Voice{Recordings: cmp.Or(message.Data.Voice, &api.Voice{}).Recordings}.Text()
}

func (u Update) hasRecording() bool {
	return slices.ContainsFunc(u.Files, func(f File) bool { return f.Spoken || isSound(f.ContentType) })
}

func awaitsWords(message api.Event) bool {
	return message.Data.Voice != nil && message.Data.Voice.Has(api.RecordingWaiting)
}

func isSound(contentType string) bool {
	return strings.HasPrefix(contentType, "audio/") || contentType == "application/ogg"
}

// noteVoicePlace remembers where a message with files was written, since the publisher may have to answer it there.
func (s *session) noteVoicePlace(ctx context.Context, u Update) error {
	if len(u.Files) == 0 || !u.Private && u.Topic == "" {
		return nil
	}
	return s.saveMemo(ctx, memoPlace+u.Message, u.Room.ID+" "+u.Topic)
}

func (s *session) heardCard(message api.Event) card {
	voice := message.Data.Voice
	c := card{project: message.Project, silent: !voice.Has(api.RecordingFailed),
		about: []api.BridgeMessage{{Seq: message.Seq, Project: message.Project, Task: message.Task, Subject: subjectHeard}}}
	remark := func(says words.Phrase) {
		c.text = richtext.Join("\n\n", c.text, richtext.Styled(s.say(says), richtext.Format{Italic: true}))
	}
	for _, recording := range voice.Recordings {
		if recording.State == api.RecordingFailed {
			remark(words.New("room.voice_failed", "reason", words.From(recording.Wording, recording.Reason)))
		} else if recording.Text != "" {
			c.text = richtext.Join("\n\n", c.text, richtext.Plain("🎙 "+recording.Text))
		}
	}
	switch {
	case c.text == nil, voice.Quiet:
	case voice.Held:
		remark(words.New("room.voice_held"))
	case voice.Overtaken:
		remark(words.New("room.voice_overtaken"))
	case voice.Ask != "" && voice.Answer == 0:
		remark(words.New("room.voice_no_answer"))
		c.silent = false
	}
	return c
}

// wordless says why a message that is posted shows a recording and none of its words.
func (s *session) wordless(voice *api.Voice) (text richtext.Text) {
	for _, recording := range cmp.Or(voice, &api.Voice{}).Recordings {
		says := words.New("room.voice_waiting")
		if recording.State == api.RecordingFailed {
			says = words.New("room.voice_failed", "reason", words.From(recording.Wording, recording.Reason))
		}
		if recording.State != api.RecordingDone {
			text = richtext.Join("\n", text, richtext.Styled("🎙 "+s.say(says), richtext.Format{Italic: true}))
		}
	}
	return text
}

// gist is a message's text, after the reason why one of its recordings has no words.
func (s *session) gist(message api.Event) string {
	for _, recording := range cmp.Or(message.Data.Voice, &api.Voice{}).Recordings {
		if recording.State == api.RecordingFailed {
			return "🎙 " + s.say(words.From(recording.Wording, recording.Reason)) + " " + message.Data.Text
		}
	}
	return message.Data.Text
}

// postVoiceEdit deals with an edit of a voice message. It leaves to postEdit those that were sent on the board and have something new to show.
func (p *publisher) postVoiceEdit(ctx context.Context, edit api.Event) (done bool, err error) {
	if edit.Data.Voice == nil {
		return false, nil
	}
	message, err := p.event(ctx, edit.Data.Edits)
	switch {
	case err != nil || message.Data.Voice == nil:
		return true, err
	case edit.Data.Transcribed && message.Data.Voice.Has(api.RecordingWaiting):
		return true, nil
	case !p.fromRoom(message):
		return false, nil
	}
	return true, p.postHeard(ctx, message, edit.Data.Transcribed)
}

// postHeard brings the bot's reply to a voice note up to date, or makes one. Doing it twice changes nothing.
func (p *publisher) postHeard(ctx context.Context, message api.Event, mayBegin bool) error {
	// The words may be here before the listener has recorded the note.
	p.storing.Lock()
	posts, err := p.findAnywhere(ctx, api.BridgeFindInput{Seq: message.Seq})
	p.storing.Unlock()
	if err != nil {
		return err
	}
	c := p.heardCard(message)
	parts := p.Limits.Message.Split(c.text)
	for _, post := range posts {
		switch {
		case post.Subject != subjectHeard:
			continue
		case len(parts) > 0:
			err, parts = p.edit(ctx, post.ID, parts[0]), parts[1:]
		case message.Data.Voice.Has(api.RecordingWaiting): // it will be needed again
		default:
			post.Subject = ""
			if err = p.withdraw(ctx, post); err == nil {
				err = p.save(ctx, nil, post)
			}
		}
		if mayBegin = true; err != nil && !errors.Is(err, ErrRefused) {
			return err
		}
	}
	if !mayBegin || len(parts) == 0 {
		return nil
	}
	if own := slices.IndexFunc(posts, func(m api.BridgeMessage) bool { return strings.HasPrefix(m.Subject, subjectFile) }); own >= 0 {
		if c, err = p.beside(ctx, c, posts[own]); err != nil {
			return err
		}
	}
	for _, c.text = range parts {
		if err := p.deliver(ctx, c, 0, false, noProgress); err != nil && !errors.Is(err, errPrivateClosed) {
			return err
		}
	}
	return nil
}

// beside makes a card a reply to a person's message, in its topic or its private chat.
func (p *publisher) beside(ctx context.Context, c card, own api.BridgeMessage) (card, error) {
	place, err := p.memo(ctx, memoPlace+own.ID)
	room, topic, _ := strings.Cut(place, " ")
	if c.replyTo, c.topic, c.project = own.ID, topic, ""; own.PrivateTo != "" {
		c.privateRoom, c.privateTo = room, own.PrivateTo
	}
	return c, err
}
