package feed

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

const (
	// recentEvents is how far a reader may lag before it reads from the database.
	recentEvents = 1024
	pageSize     = 256
	// pace gathers the commits of a busy board into one read and one NOTIFY.
	pace = 15 * time.Millisecond
	// slowPoll finds events whose NOTIFY was lost.
	slowPoll = 2 * time.Second
)

// Entry is an event shared by all of this server's readers, who must not change it.
type Entry struct {
	api.Event
	once    sync.Once
	encoded []byte
}

// JSON returns the event, encoded once for every reader.
func (e *Entry) JSON() []byte {
	e.once.Do(func() { e.encoded, _ = json.Marshal(e.Event) }) // it was decoded from JSON
	return e.encoded
}

// Feed follows the log with one query for all readers. Readers pull from it,
// so a slow one holds up nobody.
type Feed struct {
	db       *store.DB
	log      *slog.Logger
	id       string
	behind   chan struct{}
	announce chan struct{}

	mu        sync.RWMutex
	position  api.Position
	recent    []*Entry // consecutive, and ends at position.Head
	grown     chan struct{}
	observers []func(*api.Event)
	watchers  map[*func(api.Activity)]struct{}
}

// New starts at the log's present head. Run makes it follow.
func New(ctx context.Context, db *store.DB, log *slog.Logger) (*Feed, error) {
	f := &Feed{
		db: db, log: log, id: rand.Text(),
		behind: make(chan struct{}, 1), announce: make(chan struct{}, 1),
		grown: make(chan struct{}), watchers: map[*func(api.Activity)]struct{}{},
	}
	var err error
	f.position, err = f.Stored(ctx)
	return f, err
}

// Run follows the log until ctx ends.
func (f *Feed) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { f.listen(ctx) })
	loops.Go(func() { f.notify(ctx) })
	defer loops.Wait()

	poll := time.NewTicker(slowPoll)
	defer poll.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-f.behind:
			err = f.catchUp(ctx)
		case <-poll.C:
			err = f.poll(ctx)
		}
		if err != nil && ctx.Err() == nil {
			f.log.Warn("cannot read the event log", "error", err)
		}
		time.Sleep(pace)
	}
}

// Committed tells the feed, and through it the other servers, that the log has grown.
func (f *Feed) Committed() {
	signal(f.behind)
	signal(f.announce)
}

// Observe calls fn with every later event, in order. fn must not block.
func (f *Feed) Observe(fn func(*api.Event)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.observers = append(f.observers, fn)
}

// Position is how far this server has read. It may trail a commit that was just acknowledged.
func (f *Feed) Position() api.Position {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.position
}

// Stored is the head in the database.
func (f *Feed) Stored(ctx context.Context) (at api.Position, err error) {
	err = f.db.QueryRow(ctx, "select seq, epoch from log_head").Scan(&at.Head, &at.Epoch)
	return at, err
}

// Next returns the events that follow at, in order and unfiltered, waiting
// for at least one. It fails with resync when at belongs to another history.
func (f *Feed) Next(ctx context.Context, at api.Position) ([]*Entry, error) {
	for {
		f.mu.RLock()
		now, recent, grown := f.position, f.recent, f.grown
		f.mu.RUnlock()
		switch missed := now.Head - at.Head; {
		case at.Epoch != now.Epoch:
			return nil, ErrResync
		case missed > int64(len(recent)):
			return f.page(ctx, at.Head)
		case missed > 0:
			return recent[len(recent)-int(missed):], nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// ErrResync refuses a cursor from another history.
var ErrResync = api.Errorf(api.CodeResync, "the board was restored, and this cursor belongs to its earlier history; read everything afresh")

func (f *Feed) poll(ctx context.Context) error {
	stored, err := f.Stored(ctx)
	if err != nil {
		return err
	}
	switch now := f.Position(); {
	case stored.Epoch != now.Epoch:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.position, f.recent = stored, nil
		f.wakeReaders()
	case stored.Head > now.Head:
		return f.catchUp(ctx)
	}
	return nil
}

func (f *Feed) catchUp(ctx context.Context) error {
	for {
		entries, err := f.page(ctx, f.Position().Head)
		if err != nil || len(entries) == 0 {
			return err
		}
		f.mu.Lock()
		// Readers hold slices of recent, so it is only appended to and resliced.
		f.recent = append(f.recent, entries...)
		f.recent = f.recent[max(0, len(f.recent)-recentEvents):]
		f.position.Head = entries[len(entries)-1].Seq
		f.wakeReaders()
		observers := f.observers
		f.mu.Unlock()
		for _, entry := range entries {
			for _, observe := range observers {
				observe(&entry.Event)
			}
		}
		if len(entries) < pageSize {
			return nil
		}
	}
}

func (f *Feed) page(ctx context.Context, after int64) ([]*Entry, error) {
	events, err := Read(ctx, f.db, Filter{}, Span{After: after, Limit: pageSize})
	entries := make([]*Entry, len(events))
	for i, event := range events {
		entries[i] = &Entry{Event: event}
	}
	return entries, err
}

func (f *Feed) wakeReaders() {
	close(f.grown)
	f.grown = make(chan struct{})
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
