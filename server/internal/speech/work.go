package speech

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/sound"
	"uix.su/teamboard/server/internal/speech/speechdb"
	"uix.su/teamboard/server/internal/store"
)

const (
	// lease is how long a recording stays with a server that has died.
	lease       = 30 * time.Second
	maxAttempts = 3
	// retryPause is short, since somebody waits with a phone in hand.
	retryPause = 5 * time.Second
	pollEvery  = 2 * time.Second
)

// Heard stores what became of a recording. Its message, or the recording, may be gone or corrected by then.
type Heard func(ctx context.Context, tx *call.Tx, seq int64, outcome api.Recording) error

// Failed is a recording that has no words.
func Failed(file string, why words.Phrase) api.Recording {
	return api.Recording{File: file, State: api.RecordingFailed, Reason: why.String(), Wording: why.Wording()}
}

// Serve adds the background work. A server with no service gives up on what no other has taken for a while.
func (q *Queue) Serve(heard Heard) {
	interval, patience := pollEvery, time.Duration(0)
	if !q.SetUp() {
		interval, patience = time.Minute, 2*lease
	}
	q.pipeline.EveryOrWhen("transcribe recordings", interval, q.wake, func(ctx context.Context) error {
		for {
			job, err := speechdb.New(q.pipeline.DB).TranscriptionClaim(ctx, call.NewID("claim"), q.fromNow(lease), q.fromNow(-patience))
			if store.Missing(err) {
				return nil
			} else if err != nil {
				return err
			}
			if err := q.attempt(ctx, job, heard); err != nil {
				return err
			}
		}
	})
}

// fromNow names a time by its distance in seconds from the database's clock.
func (q *Queue) fromNow(d time.Duration) float64 { return (q.pipeline.ClockShift() + d).Seconds() }

type job = speechdb.TranscriptionClaimRow

func (q *Queue) attempt(ctx context.Context, j job, heard Heard) error {
	stopRenewing := q.renew(ctx, j)
	text, err := q.hear(ctx, j)
	stopRenewing()
	if ctx.Err() != nil { // The server is stopping, which is no fault of the recording's.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		j.Attempts--
		return q.putOff(ctx, j, 0)
	}
	outcome := api.Recording{File: j.Recording, State: api.RecordingDone, Text: text}
	if err != nil {
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			failed = &failure{says: words.New("voice.unreadable"), cause: err, passing: true}
		}
		q.pipeline.Log.Warn("a recording was not transcribed", "seq", j.Seq, "attempt", j.Attempts, "error", failed)
		if failed.passing && j.Attempts < maxAttempts {
			return q.putOff(ctx, j, min(retryPause, q.pipeline.Settings.RetryBackoff)*time.Duration(j.Attempts))
		}
		outcome = Failed(j.Recording, failed.says)
	}
	return q.pipeline.System(ctx, func(tx *call.Tx) error {
		// Only the latest claim ends the job, so a server that was thought dead stores nothing a second time.
		if ended, err := speechdb.New(tx).TranscriptionFinish(ctx, j.Claim); err != nil || ended == 0 {
			return err
		}
		return heard(ctx, tx, j.Seq, outcome)
	})
}

func (q *Queue) putOff(ctx context.Context, j job, d time.Duration) error {
	return speechdb.New(q.pipeline.DB).TranscriptionPutOff(ctx, q.fromNow(d), j.Attempts, j.Claim)
}

// renew keeps other servers off the job until stop is called.
func (q *Queue) renew(ctx context.Context, j job) (stop func()) {
	var renewing sync.WaitGroup
	done := make(chan struct{})
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 3):
				_ = q.putOff(ctx, j, lease) // At worst, another server sends the recording too.
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
	}
}

// hear returns a recording's words. It sends nothing that was erased, or typed out, while it waited.
func (q *Queue) hear(ctx context.Context, j job) (string, error) {
	events, err := feed.BySeq(ctx, q.pipeline.DB, j.Seq)
	if err != nil || len(events) == 0 {
		return "", err
	}
	message := events[0].Data
	at := slices.IndexFunc(message.Attachments, func(f api.File) bool { return f.ID == j.Recording })
	waiting := api.Recording{File: j.Recording, State: api.RecordingWaiting}
	switch {
	case at < 0 || !slices.Contains(cmp.Or(message.Voice, &api.Voice{}).Recordings, waiting):
		return "", nil
	case !q.SetUp():
		return "", &failure{says: words.New("voice.not_set_up")}
	case j.Attempts > maxAttempts:
		return "", &failure{says: words.New("voice.interrupted")}
	case message.Attachments[at].Size > api.MaxRecordingBytes:
		return "", &failure{says: words.New("voice.too_large", "limit", api.MaxRecordingBytes/1_000_000)}
	}
	audio, err := q.read(ctx, message.Attachments[at])
	if err != nil {
		return "", err
	}
	length := sound.Length(audio)
	if length > api.MaxRecordingMinutes*time.Minute {
		return "", &failure{says: words.New("voice.too_long", "limit", api.MaxRecordingMinutes)}
	}
	return q.config.transcribe(ctx, audio, sound.Extension(message.Attachments[at].Path, audio), q.config.Timeout+length)
}

func (q *Queue) read(ctx context.Context, f api.File) ([]byte, error) {
	content, err := q.files.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return io.ReadAll(content)
}
