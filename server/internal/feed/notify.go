package feed

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
)

const (
	logChannel      = "teamboard_log"
	activityChannel = "teamboard_activity"
)

// Watch calls fn whenever a transcript grows on any server, until stop is
// called. fn must not block. Activity is not stored, so some may be missed.
func (f *Feed) Watch(fn func(api.Activity)) (stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers[&fn] = struct{}{}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.watchers, &fn)
	}
}

// Announce passes activity to the watchers of every server.
func (f *Feed) Announce(ctx context.Context, activity api.Activity) {
	payload, err := json.Marshal(activity)
	if err == nil {
		_, err = f.db.Exec(ctx, "select pg_notify($1, $2)", activityChannel, string(payload))
	}
	if err != nil && ctx.Err() == nil {
		f.log.Warn("cannot announce a run's activity", "error", err)
	}
}

// notify wakes the other servers. It stays out of the writers' transactions,
// where NOTIFY would take a lock across the commit.
func (f *Feed) notify(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.announce:
			_, _ = f.db.Exec(ctx, "select pg_notify($1, $2)", logChannel, f.id) // the slow poll covers a failure
			time.Sleep(2 * pace)
		}
	}
}

func (f *Feed) listen(ctx context.Context) {
	for {
		err := f.receive(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			f.log.Warn("lost the database's notifications; listening again", "error", err)
		}
	}
}

func (f *Feed) receive(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, f.db.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(ctx, "listen "+logChannel+"; listen "+activityChannel); err != nil {
		return err
	}
	signal(f.behind)
	for {
		note, err := conn.WaitForNotification(ctx)
		switch {
		case err != nil:
			return err
		case note.Channel == activityChannel:
			f.relay(note.Payload)
		case note.Payload != f.id:
			signal(f.behind)
		}
	}
}

func (f *Feed) relay(payload string) {
	var activity api.Activity
	if json.Unmarshal([]byte(payload), &activity) != nil {
		return
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	for watch := range f.watchers {
		(*watch)(activity)
	}
}
