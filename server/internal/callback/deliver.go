package callback

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback/callbackdb"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/store"
)

const (
	// With the default back-off, the waits double from 5 s to an hour, and add up to about ten hours.
	maxFailures = 20
	maxBackoffs = 720
	// turn is how long a delivery goes on before it makes room for others.
	turn = 30 * time.Second
	// Four heartbeats between pings let one be lost before presence ends.
	pingHeartbeats = 4
)

func (r *rules) deliver(ctx context.Context, id, claim string) error {
	queries := callbackdb.New(r.pipeline.DB)
	var err error
	for more, end := true, time.Now().Add(turn); more && err == nil && time.Now().Before(end); {
		var row callbackdb.Callback
		if row, err = queries.CallbackRenew(ctx, id, claim); store.Missing(err) {
			return nil
		} else if err == nil {
			more, err = r.step(ctx, row)
		}
	}
	if ctx.Err() != nil {
		err = nil // the server is stopping, and the next one goes on
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	defer r.nudge()
	return errors.Join(err, queries.CallbackRelease(ctx, id, claim))
}

// step posts the next event, or else a ping, and reports whether to go on.
func (r *rules) step(ctx context.Context, row callbackdb.Callback) (more bool, err error) {
	var next []api.Event
	var head api.Position
	var member api.Member
	var now time.Time
	var missedUntil int64
	// The member's projects are read with each event, so a right that is taken away ends at once.
	err = r.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		head, member, now = tx.Position, tx.Roster.Members[row.Member].Member, tx.Now()
		filter := feed.Filter{Types: row.Types}.For(member)
		if next, _, err = feed.Read(ctx, tx, filter, feed.Span{After: row.Delivered, Limit: 1}); err != nil || !filter.WantsRoutine() {
			return err
		}
		compaction, err := feed.Compacted(ctx, tx)
		missedUntil = compaction.LastRemoved
		return err
	})
	if err != nil || member.Disabled {
		return false, err
	}
	advance := callbackdb.CallbackAdvanceParams{ID: row.ID, Claim: row.Claim, Delivered: head.Head, Now: now}
	if row.Delivered < missedUntil {
		// The receiver reads afresh, so the events that are left among the compacted ones would tell it nothing.
		next = []api.Event{{Seq: missedUntil, Type: api.CallbackResync, At: now}}
	}
	if len(next) == 0 {
		return false, errors.Join(callbackdb.New(r.pipeline.DB).CallbackAdvance(ctx, advance), r.ping(ctx, row, member, now))
	}
	if advance.Delivered = next[0].Seq; next[0].Type == api.EventCallbackUpdated {
		// A receiver that fails now and then would otherwise feed on the news of its own failures.
		return true, callbackdb.New(r.pipeline.DB).CallbackAdvance(ctx, advance)
	}
	// A restore starts a new epoch, in which a seq can name another event.
	id := row.ID + "_" + head.Epoch + "_" + strconv.FormatInt(next[0].Seq, 10)
	if next[0].Type == api.CallbackResync {
		id += "_resync" // the receiver may have seen the event that had this seq
	}
	if err := r.post(ctx, row, id, next[0]); err != nil {
		return false, r.fail(ctx, row, err)
	}
	if advance.Posted = true; row.Failures == 0 {
		return true, callbackdb.New(r.pipeline.DB).CallbackAdvance(ctx, advance)
	}
	return true, r.pipeline.SystemAs(ctx, call.Shared, func(tx *call.Tx) error {
		row.Failures = 0
		tx.Emit(event(api.EventCallbackUpdated, row))
		return callbackdb.New(tx).CallbackAdvance(ctx, advance)
	})
}

// ping gives an agent presence. A ping that fails costs the callback nothing.
func (r *rules) ping(ctx context.Context, row callbackdb.Callback, member api.Member, now time.Time) error {
	interval := pingHeartbeats * r.pipeline.Settings.Heartbeat
	due, err := callbackdb.New(r.pipeline.DB).CallbackTakePing(ctx, now.Add(interval), row.ID, now)
	if err != nil || due == 0 || member.Kind != api.KindAgent {
		return err
	}
	body := map[string]any{"type": api.CallbackPing, "at": now.UTC()}
	if err := r.post(ctx, row, call.NewID("ping"), body); err != nil {
		r.pipeline.Log.Debug("a callback did not answer its ping", "callback", row.ID, "error", err)
	}
	return nil
}

func (r *rules) fail(ctx context.Context, row callbackdb.Callback, cause error) error {
	wait := r.Backoff * min(time.Duration(1)<<row.Failures, maxBackoffs)
	giveUp := row.Failures+1 >= maxFailures || errors.Is(cause, errGone)
	reason := words.Of(cause).Changed(func(text string) string { return call.Clip(text, 300) })
	return r.pipeline.SystemAs(ctx, call.Shared, func(tx *call.Tx) error {
		changed, err := callbackdb.New(tx).CallbackFail(ctx, callbackdb.CallbackFailParams{
			ID: row.ID, Claim: row.Claim, LastError: reason.String(), ErrorWording: reason.Wording(), GivenUp: giveUp, RetryAt: tx.Now().Add(wait)})
		if err != nil || changed == 0 {
			return err
		}
		if !giveUp {
			if row.Failures == 0 {
				failing := row
				failing.Failures, failing.RetryAt = 1, tx.Now().Add(wait)
				tx.Emit(event(api.EventCallbackUpdated, failing))
			}
			return nil
		}
		// Everyone reads the feed, and the rest of a URL may be a secret.
		address, err := url.Parse(row.Url)
		if err != nil {
			return err
		}
		tx.NoticeAbout(row.Member, words.New("notice.callback_failed", "member", row.Member, "host", address.Host, "error", reason))
		return nil
	})
}
