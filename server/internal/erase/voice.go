package erase

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
)

// twinOf returns the other event that holds a spoken answer's words: the answer for the voice message, and the reverse. It is nil if that is gone.
func twinOf(ctx context.Context, tx *call.Tx, said api.Event) (*api.Event, error) {
	var seqs []int64
	var err error
	switch data := said.Data; {
	case data.Voice != nil && data.Voice.Answer != 0:
		seqs = []int64{data.Voice.Answer}
	case data.Ask != nil || data.Answers != "":
		id := data.Answers
		if data.Ask != nil {
			id = data.Ask.ID
		}
		seqs, err = column[int64](ctx, tx, `select seq from events where type = 'message' and actor = $1 and seq < $2
			and data #>> '{voice,ask}' = $3 and data #> '{voice,answer}' is not null`, said.Actor, said.Seq, id)
	}
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	found, err := feed.BySeq(ctx, tx, seqs...)
	if err != nil || len(found) == 0 || found[0].Type == api.EventErased || (found[0].Data.Ask != nil && found[0].Data.Ask.Answer == api.Elision) {
		return nil, err
	}
	return &found[0], nil
}

// deleteWithTwin is deleteSaid for words that may stand in two events.
func (r rules) deleteWithTwin(ctx context.Context, tx *call.Tx, said api.Event) (none api.Event, err error) {
	twin, err := twinOf(ctx, tx, said)
	if err != nil {
		return none, err
	}
	if twin == nil {
		return r.deleteSaid(ctx, tx, said)
	}
	// The answer goes first, while the message that passed it on still has its words.
	if twin.Seq < said.Seq {
		said, *twin = *twin, said
	}
	if _, err := r.deleteSaid(ctx, tx, *twin); err != nil {
		return none, err
	}
	return r.deleteSaid(ctx, tx, said)
}

// followRecordings finds the words that were spoken in the erased files, and the runs that read them. It erases the answers that they became.
func (r rules) followRecordings(ctx context.Context, e *erasure) (spoken, given []string, err error) {
	seqs, err := column[int64](ctx, e.tx, `select seq from events where type = 'message' and at >= $2
		and exists (select from jsonb_path_query(data, '$.voice.recordings[*].file') held where held #>> '{}' = any($1))`, e.files, e.since)
	if err != nil || len(seqs) == 0 {
		return nil, nil, err
	}
	messages, err := feed.BySeq(ctx, e.tx, seqs...)
	for _, message := range messages {
		for _, recording := range message.Data.Voice.Recordings {
			if recording.Text == "" || !slices.Contains(e.files, recording.File) {
				continue
			}
			runs, err := runsGiven(ctx, e.tx, message, recording.Text, nil)
			if err != nil {
				return nil, nil, err
			}
			spoken, given = append(spoken, recording.Text), append(given, runs...)
			answered, err := twinOf(ctx, e.tx, message)
			if answered != nil {
				_, err = r.deleteSaid(ctx, e.tx, *answered)
			}
			if err != nil {
				return nil, nil, err
			}
		}
	}
	return spoken, given, err
}

// stripVoice takes the erased files' words out of a voice message, and applies strip to its other parts.
func (e *erasure) stripVoice(event *api.Event, strip func(string) string) {
	message := &event.Data
	voice := *message.Voice
	voice.Caption, voice.Recordings = strip(voice.Caption), []api.Recording{}
	for _, recording := range message.Voice.Recordings {
		if recording.Text = strip(recording.Text); !slices.Contains(e.files, recording.File) {
			voice.Recordings = append(voice.Recordings, recording)
		}
	}
	message.Voice, message.Text = &voice, voice.Text()
	if own := slices.Index(message.Mentions, event.Actor); own >= 0 && !voice.Has(api.RecordingFailed) {
		message.Mentions = slices.Delete(slices.Clone(message.Mentions), own, own+1) // Its sender has nothing left to mend.
	}
}
