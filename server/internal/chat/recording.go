package chat

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// editVoice corrects a recording's words, types those that never came, or changes the caption.
func (r rules) editVoice(ctx context.Context, tx *call.Tx, old api.Event, in api.ChatEditInput) (api.Event, error) {
	voice, text, read := copyOf(old.Data.Voice), strings.TrimSpace(in.Text), old.Data.Text
	spoken := api.Voice{Recordings: voice.Recordings}.Text()
	at := -1
	switch caption, sameWords := strings.CutSuffix(text, "\n\n"+spoken); {
	case in.Recording != "":
		if at = slices.IndexFunc(voice.Recordings, func(r api.Recording) bool { return r.File == in.Recording }); at < 0 {
			return old, words.Invalid("recording", "voice.no_recording", "id", in.Recording)
		}
		read = voice.Recordings[at].Text
	case spoken == "" || in.OnBehalfOf != "": // In a chat service, only the caption can be edited.
		voice.Caption = text
	case sameWords:
		voice.Caption = caption
	case text == spoken:
		voice.Caption = ""
	case len(voice.Recordings) > 1:
		// Each one's words must stay its own, so that they go when it is purged.
		return old, words.Invalid("recording", "voice.which_recording")
	default:
		rest, sameCaption := strings.CutPrefix(text, voice.Caption+"\n\n")
		if at, text = 0, rest; !sameCaption {
			voice.Caption = ""
		}
	}
	if err := call.Unchanged(in.Expect, in, api.EventData{Text: read}); err != nil {
		return old, err
	}
	if at >= 0 {
		// Words that no agent has had yet are news, where a correction is not.
		voice.Held = voice.Held || voice.Recordings[at].State != api.RecordingDone
		voice.Recordings[at] = api.Recording{File: voice.Recordings[at].File, State: api.RecordingDone, Text: text, Corrected: true}
	}
	return r.revoice(ctx, tx, old, voice, false)
}

// transcribe queues a message's failed recordings again.
func (r rules) transcribe(ctx context.Context, tx *call.Tx, in api.ChatTranscribeInput) (api.Event, error) {
	old, err := FindEvent(ctx, tx, in.Seq)
	switch {
	case err != nil:
		return old, err
	case old.Type != api.EventMessage || old.Data.Voice == nil:
		return old, words.Invalid("seq", "voice.not_voice", "seq", in.Seq)
	case old.Actor != tx.Actor.Name:
		return old, words.Refuse(api.CodeForbidden, "voice.not_sender")
	case !old.Data.Voice.Has(api.RecordingFailed):
		return old, words.Refuse(api.CodeConflict, "voice.nothing_failed")
	case !r.speech.SetUp():
		return old, words.Refuse(api.CodeConflict, "voice.not_set_up")
	}
	voice := copyOf(old.Data.Voice)
	var files []string
	for i, recording := range voice.Recordings {
		if recording.State == api.RecordingFailed {
			voice.Recordings[i], files = api.Recording{File: recording.File, State: api.RecordingWaiting}, append(files, recording.File)
		}
	}
	if err := r.speech.Add(ctx, tx, old.Seq, files); err != nil {
		return old, err
	}
	return r.revoice(ctx, tx, old, voice, true)
}
