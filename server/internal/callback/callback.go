// Package callback posts a member's events to a URL, signed as Standard Webhooks,
// in order and at least once. The log is the queue: a callback only keeps its place in it.
package callback

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/callback/callbackdb"
	"uix.su/teamboard/server/internal/store"
)

// Config says where callbacks may go, and how they are retried.
type Config struct {
	// Networks may be reached although they are private.
	Networks []netip.Prefix
	// Backoff is the wait after a first failure.
	Backoff time.Duration
	// Seen is told of each member whose receiver answers.
	Seen func(member string)
}

type rules struct {
	Config
	pipeline *call.Pipeline
	guard    guard
	client   *http.Client
	wake     chan struct{}
}

// Register adds the operations and the delivery to p.
func Register(p *call.Pipeline, config Config) {
	config.Backoff = cmp.Or(config.Backoff, 5*time.Second)
	r := &rules{Config: config, pipeline: p, guard: config.Networks, wake: make(chan struct{}, 1)}
	r.client = r.guard.client()
	call.Handle(p, api.CallbackCreate, r.create)
	call.Handle(p, api.CallbackList, list)
	call.Handle(p, api.CallbackResume, r.resume)
	call.Handle(p, api.CallbackDelete, remove)
	p.Feed.Observe(func(*api.Event) { r.nudge() })
	p.Go(r.dispatch)
}

func (r *rules) create(ctx context.Context, tx *call.Tx, in api.CallbackCreateInput) (made api.NewCallback, err error) {
	member, err := tx.Member(in.Member)
	if err != nil {
		return made, err
	}
	if err := r.guard.checkURL(in.URL); err != nil {
		return made, words.Of(err).Refusal(api.CodeInvalid, "url")
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	made = api.NewCallback{ID: call.NewID("cb"), Secret: "whsec_" + base64.StdEncoding.EncodeToString(key)}
	tx.AfterCommit(r.nudge)
	row := callbackdb.Callback{ID: made.ID, Member: member.Name, Url: in.URL, Types: append([]api.EventType{}, in.Types...), CreatedAt: tx.Now()}
	created, err := tx.Append(ctx, event(api.EventCallbackCreated, row))
	if err != nil {
		return made, err
	}
	return made, callbackdb.New(tx).CallbackInsert(ctx, callbackdb.CallbackInsertParams{
		ID: row.ID, Member: row.Member, Url: row.Url, Secret: made.Secret, Types: row.Types, Delivered: created.Seq, Now: tx.Now(),
	})
}

func list(ctx context.Context, tx *call.Tx, in api.CallbackListInput) (none api.List[api.Callback], err error) {
	if in.Member != "" {
		member, err := tx.Member(in.Member)
		if err != nil {
			return none, err
		}
		in.Member = member.Name
	}
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return none, err
	}
	rows, err := callbackdb.New(tx).CallbackList(ctx, in.Member, *cmp.Or(after, new("")), in.Size()+1)
	if err != nil {
		return none, err
	}
	callbacks := make([]api.Callback, len(rows))
	for i, row := range rows {
		callbacks[i] = show(row)
	}
	return call.List(tx, in.Page, callbacks, func(i int) string { return rows[i].ID })
}

func (r *rules) resume(ctx context.Context, tx *call.Tx, in api.CallbackInput) (api.Callback, error) {
	tx.AfterCommit(r.nudge)
	row, err := callbackdb.New(tx).CallbackResume(ctx, tx.Now(), in.ID)
	return changed(tx, api.EventCallbackResumed, row, err)
}

func remove(ctx context.Context, tx *call.Tx, in api.CallbackInput) (api.Callback, error) {
	row, err := callbackdb.New(tx).CallbackDelete(ctx, in.ID)
	return changed(tx, api.EventCallbackDeleted, row, err)
}

func changed(tx *call.Tx, how api.EventType, row callbackdb.Callback, err error) (api.Callback, error) {
	if store.Missing(err) {
		err = words.Refuse(api.CodeNotFound, "callback.not_found")
	} else if err == nil {
		tx.Emit(event(how, row))
	}
	return show(row), err
}

// event keeps only the URL's origin, and no error that might quote the rest. The log is kept for good, and is itself posted to others.
func event(how api.EventType, row callbackdb.Callback) api.Event {
	shown := show(row)
	shown.URL, shown.LastError, shown.Wording = "", "", api.Wording{}
	if address, err := url.Parse(row.Url); err == nil {
		shown.URL = address.Scheme + "://" + address.Host
	}
	return api.Event{Type: how, Data: api.EventData{Callback: &shown}}
}

func show(row callbackdb.Callback) api.Callback {
	callback := api.Callback{
		ID: row.ID, Member: row.Member, URL: row.Url, Types: row.Types, State: api.CallbackActive, Delivered: row.Delivered,
		DeliveredAt: row.DeliveredAt, Failures: row.Failures, LastError: row.LastError, Wording: row.ErrorWording, CreatedAt: row.CreatedAt,
	}
	switch {
	case row.GivenUp:
		callback.State = api.CallbackFailed
	case row.Failures > 0:
		callback.State, callback.NextAttemptAt = api.CallbackRetrying, &row.RetryAt
	}
	return callback
}
