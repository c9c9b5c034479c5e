package chat

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/sound"
	"uix.su/teamboard/server/internal/speech"
)

// A voice message is stored at once, and gets its words later. They become its text, so that search,
// erasing, exports and every runner treat them as they do typed words. Until then it is held, and wakes nobody.

// Answerer makes a message's words the answer to an Ask, and returns that answer's seq, or 0 if they may not answer it.
type Answerer func(ctx context.Context, tx *call.Tx, ask, text string) (int64, error)

// voiceOf returns nil for a message in which the actor has not spoken. A guest's or an agent's audio
// is only a file, and so is any that somebody else uploaded.
func (r rules) voiceOf(tx *call.Tx, in api.ChatSendInput, attachments []api.File, question string) (*api.Voice, error) {
	for _, id := range in.Transcribe.Value {
		if !slices.ContainsFunc(attachments, func(f api.File) bool { return f.ID == id }) {
			return nil, words.Invalid("transcribe", "voice.not_attached", "id", id)
		}
	}
	voice := &api.Voice{Caption: in.Text, Held: r.speech.SetUp(), Ask: question, Quiet: in.Quiet}
	for _, f := range attachments {
		spoken := sound.Is(f.ContentType)
		if in.Transcribe.Has() {
			spoken = sound.MayHold(f.ContentType) && slices.Contains(in.Transcribe.Value, f.ID)
		}
		switch {
		case !spoken || !tx.Actor.Person() || f.CreatedBy != tx.Actor.Name:
		case r.speech.SetUp():
			voice.Recordings = append(voice.Recordings, api.Recording{File: f.ID, State: api.RecordingWaiting})
		default:
			voice.Recordings = append(voice.Recordings, speech.Failed(f.ID, words.New("voice.not_set_up")))
		}
	}
	if len(voice.Recordings) == 0 {
		return nil, nil
	}
	return voice, nil
}

// postHeld stores a message whose recordings wait, and queues them.
func (r rules) postHeld(ctx context.Context, tx *call.Tx, message api.Event) (api.Event, error) {
	message.Data.Wakes = nil
	message, err := tx.Append(ctx, message)
	if err != nil {
		return message, err
	}
	var files []string
	for _, recording := range message.Data.Voice.Recordings {
		files = append(files, recording.File)
	}
	return message, r.speech.Add(ctx, tx, message.Seq, files)
}

// heard is the speech.Heard of messages.
func (r rules) heard(ctx context.Context, tx *call.Tx, seq int64, outcome api.Recording) error {
	events, err := feed.BySeq(ctx, tx, seq)
	if err != nil || len(events) == 0 || events[0].Data.Voice == nil {
		return err
	}
	old, voice := events[0], copyOf(events[0].Data.Voice)
	if at := slices.Index(voice.Recordings, api.Recording{File: outcome.File, State: api.RecordingWaiting}); at >= 0 {
		voice.Recordings[at], voice.Held = outcome, voice.Held || outcome.Text != ""
	} else if !voice.Held { // else the rest of it may have waited only for this recording, which was purged
		return nil
	}
	return tx.As(speaker(tx, old), func() error {
		_, err := r.revoice(ctx, tx, old, voice, true)
		return err
	})
}

// speaker is a message's author as they stand now, with no more say than a delegate token. One who may no longer write there addresses nobody.
func speaker(tx *call.Tx, message api.Event) call.Actor {
	actor := call.Actor{Member: api.Member{Name: message.Actor}, Via: message.Via}
	if member := tx.Roster.Members[message.Actor]; member != nil && !member.Disabled && member.Level.AtLeast(api.LevelWorker) {
		if author := (call.Actor{Member: member.Member}); author.Sees(message.Project) {
			actor.Member = member.Member
			actor.Level, actor.Delegate = api.LevelWorker, true
		}
	}
	return actor
}

// revoice stores a message's new parts, and lets it go once they are complete. transcribed says that the change is not its author's edit.
func (r rules) revoice(ctx context.Context, tx *call.Tx, old api.Event, voice *api.Voice, transcribed bool) (api.Event, error) {
	next := old
	next.Data.Voice, next.Data.Text = voice, voice.Text()
	release := voice.Held && !voice.Has(api.RecordingWaiting) && hasWords(next.Data.Text)
	if voice.Held = voice.Held && !release; !voice.Held && next.Data.Text != old.Data.Text || release {
		if err := r.answerWith(ctx, tx, old.Seq, voice); err != nil {
			return old, err
		}
	}
	woken, err := addressVoice(ctx, tx, &next, release)
	if err != nil {
		return old, err
	}
	told := api.Event{Type: api.EventMessageEdited, Project: old.Project, Task: old.Task, Data: api.EventData{
		Edits: old.Seq, Transcribed: transcribed, Mentions: without(next.Data.Mentions, old.Data.Mentions), Wakes: woken}}
	if !transcribed && next.Data.Text != old.Data.Text {
		next.Data.EditedAt = new(tx.Now())
	}
	// Runs are corrected only if they may have acted on earlier words, and the first words that wake an agent follow none.
	if voice.Held || (release && len(old.Data.Wakes) == 0) || (!release && next.Data.Text == old.Data.Text) {
		told, err = storeUnread(ctx, tx, old, next, told)
	} else {
		told, err = replace(ctx, tx, old, next, told)
	}
	told.Data.Text, told.Data.Voice = next.Data.Text, voice
	return told, err
}

// storeUnread is replace with no corrections.
func storeUnread(ctx context.Context, tx *call.Tx, old, next, told api.Event) (api.Event, error) {
	if err := feed.Rewrite(tx.Tx, next); err != nil {
		return told, err
	}
	next.Data.Wakes = told.Data.Wakes
	if err := delivery.Add(ctx, tx, next, Origin(next.Seq)); err != nil {
		return told, err
	}
	return appendEdit(ctx, tx, old, next, told)
}

// appendEdit stores the event of an edit. When a recording has stopped waiting, it also wakes the agents for which
// its sender's later messages were kept back.
func appendEdit(ctx context.Context, tx *call.Tx, old, next, told api.Event) (api.Event, error) {
	if was := old.Data.Voice; was != nil && was.Has(api.RecordingWaiting) && !next.Data.Voice.Has(api.RecordingWaiting) {
		behind, err := delivery.Behind(ctx, tx, old)
		if err != nil {
			return told, err
		}
		told.Data.Wakes = slices.Concat(told.Data.Wakes, without(behind, told.Data.Wakes))
	}
	return tx.Append(ctx, told)
}

// answerWith makes a reply's words the answer to its Ask, or has that answer follow them.
func (r rules) answerWith(ctx context.Context, tx *call.Tx, seq int64, voice *api.Voice) (err error) {
	if voice.Answer != 0 {
		answered, err := FindEvent(ctx, tx, voice.Answer)
		if err == nil && answered.Type == api.EventAskAnswered && tx.Actor.Person() && voice.Text() != "" {
			_, err = editText(ctx, tx, answered, voice.Text())
		}
		if api.CodeOf(err) == api.CodeNotFound { // its project has left the author's sight
			return nil
		}
		return err
	}
	if voice.Ask != "" && voice.Has(api.RecordingDone) && tx.Actor.Person() {
		if voice.Answer, err = r.answer(ctx, tx, voice.Ask, voice.Text()); err == nil && voice.Answer == 0 {
			voice.Overtaken, err = answeredSince(ctx, tx, voice.Ask, seq)
		}
	}
	return err
}

// answeredSince reports an Ask that the actor has answered after a message of theirs. Were the message
// delivered now, the agent would take it for a correction of that answer.
func answeredSince(ctx context.Context, tx *call.Tx, id string, seq int64) (bool, error) {
	span := feed.Span{After: seq, Limit: api.MaxLimit}
	answers, _, err := feed.Read(ctx, tx, feed.Filter{Types: []api.EventType{api.EventAskAnswered}}, span)
	return slices.ContainsFunc(answers, func(e api.Event) bool { return e.Actor == tx.Actor.Name && e.Data.Ask.ID == id }), err
}

// addressVoice sets whom a voice message mentions and wakes, and returns the agents that are to be given it now.
func addressVoice(ctx context.Context, tx *call.Tx, message *api.Event, release bool) (woken []string, err error) {
	data, before := &message.Data, message.Data.Wakes
	data.Mentions = without(data.Mentions, []string{message.Actor})
	switch {
	case !tx.Actor.Person(), data.Voice.Quiet, data.Voice.Overtaken:
	case data.Voice.Answer != 0: // The answer itself reaches the asker.
	case release || data.Voice.Held:
		var s setting
		var wakes []string
		s, err = settingOf(ctx, tx, *message)
		if data.Mentions, wakes = address(tx, *message, s); release {
			woken, data.Wakes = wakes, append(without(before, wakes), wakes...)
		}
	default:
		if err = readdress(ctx, tx, message); api.CodeOf(err) == api.CodeNotFound {
			err = nil
		}
		woken = without(data.Wakes, before)
	}
	// This puts the message into its sender's inbox, for as long as a recording stays without words.
	if data.Voice.Has(api.RecordingFailed) {
		data.Mentions = append(data.Mentions, message.Actor)
	}
	return woken, err
}

// hasWords reports a text that holds more than the names of those whom it calls.
func hasWords(text string) bool {
	return strings.ContainsFunc(mentionPattern.ReplaceAllString(text, ""), func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsPunct(r) })
}

// calling finds a name at the start of spoken words: "Coder, …", "Hey coder …" or "At coder …". Nobody pronounces @.
var calling = regexp.MustCompile(`(?i)^(?:(?:hey|hi|at|эй|привет)[,\s]+([a-z][a-z0-9-]*)|([a-z][a-z0-9-]*)[,:.!](?:\s|$))`)

// called returns the names with which a message's recordings begin, in lower case.
func called(voice *api.Voice) (names []string) {
	for _, recording := range cmp.Or(voice, &api.Voice{}).Recordings {
		if match := calling.FindStringSubmatch(recording.Text); match != nil {
			names = append(names, strings.ToLower(match[1]+match[2]))
		}
	}
	return names
}

func copyOf(voice *api.Voice) *api.Voice {
	copied := *voice
	copied.Recordings = slices.Clone(voice.Recordings)
	return &copied
}
