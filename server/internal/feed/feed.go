package feed

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/store"
)

const (
	// A reader that lags by more than recentEvents or recentBytes reads from the database.
	recentEvents = 8192
	recentBytes  = 8 << 20
	// Each such reader holds a page of its own, so these pages are small.
	laggardEvents = 256
	laggardBytes  = 256 << 10
	// followEvents is the most that the feed itself reads at once.
	followEvents = recentEvents
	// pace gathers the commits of a busy board into one read and one NOTIFY.
	pace = 15 * time.Millisecond
	// slowPoll finds events whose NOTIFY was lost.
	slowPoll = 2 * time.Second
)

// Entry is an event shared by all of this server's readers, who must not change it.
type Entry struct {
	api.Event
	size    int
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
	active   chan struct{}

	mu        sync.RWMutex
	position  api.Position
	recent    []*Entry // consecutive, and ends at position.Head
	size      int      // of recent
	grown     chan struct{}
	observers []func(*api.Event)
	watchers  map[*func(api.Activity)]struct{}
	// unsent holds the latest activity of each run that the servers have yet to hear of.
	unsent map[string]api.Activity
}

// New starts at the log's present head. Run makes it follow.
func New(ctx context.Context, db *store.DB, log *slog.Logger) (*Feed, error) {
	f := &Feed{
		db: db, log: log, id: rand.Text(),
		behind: make(chan struct{}, 1), announce: make(chan struct{}, 1), active: make(chan struct{}, 1),
		grown: make(chan struct{}), watchers: map[*func(api.Activity)]struct{}{}, unsent: map[string]api.Activity{},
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
// for at least one. Their numbers skip those that were compacted. It fails with resync when at belongs to another history.
func (f *Feed) Next(ctx context.Context, at api.Position) ([]*Entry, error) {
	for {
		f.mu.RLock()
		now, grown := f.position, f.grown
		recent := f.following(at.Head)
		f.mu.RUnlock()
		switch {
		case at.Epoch != now.Epoch:
			return nil, ErrResync
		case len(recent) > 0:
			return recent, nil
		case now.Head > at.Head:
			entries, _, err := read(ctx, f.db, Filter{}, Span{After: at.Head, Limit: laggardEvents}, laggardBytes)
			return entries, err
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// ErrResync refuses a cursor from another history.
var ErrResync = words.Refuse(api.CodeResync, "request.resync")

func (f *Feed) poll(ctx context.Context) error {
	stored, err := f.Stored(ctx)
	if err != nil {
		return err
	}
	switch now := f.Position(); {
	case stored.Epoch != now.Epoch:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.position, f.recent, f.size = stored, nil, 0
		f.wakeReaders()
	case stored.Head > now.Head:
		return f.catchUp(ctx)
	}
	return nil
}

func (f *Feed) catchUp(ctx context.Context) error {
	for limit := followEvents; ; {
		after := f.Position().Head
		entries, cut, err := read(ctx, f.db, Filter{}, Span{After: after, Limit: limit}, store.PageBytes)
		if err != nil || len(entries) == 0 {
			return err
		}
		f.mu.Lock()
		f.keep(entries)
		f.position.Head = entries[len(entries)-1].Seq
		f.wakeReaders()
		observers := f.observers
		f.mu.Unlock()
		for _, entry := range entries {
			for _, observe := range observers {
				observe(&entry.Event)
			}
		}
		if !cut && len(entries) < limit {
			return nil
		}
		// The database sends every row that is asked for, so after large events it is asked for no more than are likely to fit.
		limit = min(followEvents, 2*len(entries))
	}
}

// keep adds entries to the recent ones, and forgets the oldest.
func (f *Feed) keep(entries []*Entry) {
	// These entries were read together with the rewriting, but the earlier ones before it.
	if slices.ContainsFunc(entries, rewrites) {
		f.recent, f.size = nil, 0
	}
	for _, entry := range entries {
		if n := len(f.recent); n > 0 && f.recent[n-1].Seq+1 != entry.Seq {
			f.recent, f.size = nil, 0 // those between were compacted before this server read them
		}
		f.recent, f.size = append(f.recent, entry), f.size+entry.size
	}
	for len(f.recent) > recentEvents || f.size > recentBytes {
		f.size -= f.recent[0].size
		f.recent[0], f.recent = nil, f.recent[1:]
	}
}

// following copies a small page of the recent entries after a seq, so that a
// reader that stalls keeps little in memory. It is empty if they do not reach back so far.
func (f *Feed) following(seq int64) (page []*Entry) {
	missed := f.position.Head - seq
	if missed <= 0 || missed > int64(len(f.recent)) {
		return nil
	}
	room := laggardBytes
	for _, entry := range f.recent[len(f.recent)-int(missed):] {
		if page, room = append(page, entry), room-entry.size; room < 0 {
			break
		}
	}
	return page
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
