package feed

import (
	"context"
	"encoding/json"
	"time"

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

// Announce passes activity to the watchers of every server. It does not wait, and a run's later activity may replace it.
func (f *Feed) Announce(activity api.Activity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsent[activity.Run] = activity
	signal(f.active)
}

// notify tells the servers of new events and activity. It stays out of the writers'
// transactions, where NOTIFY would take a lock across the commit. The slow poll covers a failure.
func (f *Feed) notify(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.announce:
			_, _ = f.db.Exec(ctx, "select pg_notify($1, $2)", logChannel, f.id)
		case <-f.active:
			_, _ = f.db.Exec(ctx, "select pg_notify($1, payload) from unnest($2::text[]) payload", activityChannel, f.takeUnsent())
		}
		time.Sleep(2 * pace)
	}
}

func (f *Feed) takeUnsent() (payloads []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, activity := range f.unsent {
		payload, _ := json.Marshal(activity) // it holds only texts and numbers that came as JSON
		payloads = append(payloads, string(payload))
	}
	clear(f.unsent)
	return payloads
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
	conn, err := f.db.Session(ctx)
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
