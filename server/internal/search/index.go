// Package search finds tasks, messages and files.
//
// The index follows the event log, so writers pay nothing for it, and a search
// gives it a moment to catch up. Entries lie on shelves in the order of their writing,
// and every key names its shelf. A common word or a short prefix is thus looked
// up in the newest shelves alone, and costs the same on a board of any size.
// A rare word is looked up on every shelf, but only once, and by as few keys as find all its forms.
package search

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/search/searchdb"
)

const shelfSize = 4096

type index struct {
	db    *searchdb.Queries
	files *file.Rules
	// progress tells searches how far this server has indexed.
	progress *progress
}

// Register adds board.search and the work that keeps its index.
func Register(p *call.Pipeline, files *file.Rules) {
	x := &index{searchdb.New(p.DB), files, newProgress()}
	call.HandleSteps(p, api.BoardSearch, x.search)
	p.EveryOrWhen("index for search", time.Second, x.progress.wake, func(ctx context.Context) error {
		if !x.progress.begin(p.Feed.Position().Head) {
			return nil
		}
		reached, err := x.catchUp(ctx)
		if err == nil {
			x.progress.end(reached)
		}
		return err
	})
}

// Indexed returns the seq up to which the index has read the log.
func Indexed(ctx context.Context, tx *call.Tx) (int64, error) {
	at, err := searchdb.New(tx).PositionGet(ctx)
	return at.Seq, err
}

// catchUp indexes what was committed before the call, and returns the position that it has reached.
func (x *index) catchUp(ctx context.Context) (int64, error) {
	for goal := int64(math.MaxInt64); ; {
		at, err := x.advance(ctx, goal)
		if goal = min(goal, at.Head); err != nil || at.Seq >= goal {
			return at.Seq, err
		}
	}
}

// advance indexes one span of the log, unless the index has reached goal, and returns a position that it has reached.
func (x *index) advance(ctx context.Context, goal int64) (searchdb.PositionGetRow, error) {
	at, err := x.db.PositionGet(ctx)
	if err != nil || at.Seq >= min(goal, at.Head) {
		return at, err
	}
	upto := min(at.Seq+spanEvents, at.Head)
	changes, err := x.db.Changes(ctx, spanChanges, at.Seq, upto)
	if err != nil {
		return at, err
	}
	for _, b := range batches(changes, at.Seq, upto) {
		if at, err = x.put(ctx, at, b); err != nil || at.Seq != b.upto {
			break
		}
	}
	return at, err
}

// put indexes a batch and returns the new position, or the old one if another server was first.
func (x *index) put(ctx context.Context, at searchdb.PositionGetRow, b batch) (searchdb.PositionGetRow, error) {
	entries, gone, err := x.read(ctx, b)
	if err != nil {
		return at, err
	}
	lastID := at.LastID
	for i := range entries {
		e := &entries[i]
		lastID++
		e.ID, e.Shelf, e.Words = lastID, strconv.FormatInt(lastID/shelfSize, 10), e.words()
	}
	var encoded []byte // Null, which is no entries.
	if len(entries) > 0 {
		if encoded, err = json.Marshal(entries); err != nil {
			return at, err
		}
	}
	moved, err := x.db.BatchPut(ctx, searchdb.BatchPutParams{After: b.after, Upto: b.upto, EarlierID: at.LastID, LastID: lastID, Gone: gone, Entries: encoded})
	if moved {
		at.Seq, at.LastID = b.upto, lastID
	}
	return at, err
}
