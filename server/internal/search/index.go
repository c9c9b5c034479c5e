// Package search finds tasks, messages and files.
//
// The index follows the event log, so writers pay nothing for it, and a search
// first lets it catch up. Entries lie on shelves in the order of their writing,
// and every key names its shelf. A common word or a short prefix is thus looked
// up in the newest shelves alone, and costs the same on a board of any size.
package search

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/search/searchdb"
)

const (
	shelfSize   = 4096
	batchEvents = 500
	// smallLag is how many events are left for a minute, or for the next search, to share one batch.
	smallLag = 50
	// maxBody keeps an entry's keys under PostgreSQL's limit of 1 MiB.
	maxBody = 100_000
)

type index struct {
	pipeline *call.Pipeline
	files    *file.Rules
	// turn is held by whoever on this server is indexing.
	turn chan struct{}
}

// Register adds board.search and the work that keeps its index.
func Register(p *call.Pipeline, files *file.Rules) {
	x := &index{p, files, make(chan struct{}, 1)}
	call.HandleSteps(p, api.BoardSearch, x.search)
	var head int64
	var at time.Time
	p.Every("index for search", time.Second, func(ctx context.Context) error {
		now := p.Feed.Position().Head
		if now == head || (now-head < smallLag && time.Since(at) < time.Minute) {
			return nil
		}
		err := x.catchUp(ctx, time.Hour)
		if err == nil {
			head, at = now, time.Now()
		}
		return err
	})
}

type entry struct {
	Kind    string   `json:"kind"`
	Ref     string   `json:"ref"`
	ID      int64    `json:"id"`
	Shelf   string   `json:"shelf"`
	Project string   `json:"project"`
	Task    string   `json:"task"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	Digest  string   `json:"digest"`
	Words   []string `json:"words"`
}

// catchUp indexes what was committed before the call, and begins no batch after patience has run out.
func (x *index) catchUp(ctx context.Context, patience time.Duration) error {
	at, err := searchdb.New(x.pipeline.DB).PositionGet(ctx)
	deadline := time.Now().Add(patience)
	for goal := at.Head; err == nil && at.Seq < goal && time.Now().Before(deadline); {
		select {
		case x.turn <- struct{}{}:
			at.Seq, err = x.advance(ctx, goal)
			<-x.turn
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// advance indexes one batch of events, unless the index has reached goal, and returns a position that it has reached.
func (x *index) advance(ctx context.Context, goal int64) (int64, error) {
	at, err := searchdb.New(x.pipeline.DB).PositionGet(ctx)
	if err != nil || at.Seq >= min(goal, at.Head) {
		return goal, err
	}
	upto := min(at.Seq+batchEvents, at.Head)
	entries, gone, err := x.changes(ctx, at.Seq, upto)
	if err != nil {
		return 0, err
	}
	for i := range entries {
		e := &entries[i]
		at.LastID++
		e.ID, e.Shelf, e.Words = at.LastID, strconv.FormatInt(at.LastID/shelfSize, 10), e.words()
	}
	encoded, err := json.Marshal(entries)
	if err != nil {
		return 0, err
	}
	return at.Seq, x.pipeline.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error {
		q := searchdb.New(tx)
		// No row is moved if another server has indexed this batch meanwhile.
		moved, err := q.PositionAdvance(ctx, upto, at.LastID, at.Seq)
		if moved == 0 {
			return err
		}
		if err := q.FilesDrop(ctx, gone); err != nil {
			return err
		}
		return q.EntriesPut(ctx, encoded)
	})
}

// changes reads, as they are now, the things that a span of the log has touched, and names the files that are gone.
func (x *index) changes(ctx context.Context, after, upto int64) (entries []entry, gone []string, err error) {
	var tasks []searchdb.TasksChangedRow
	var messages []searchdb.MessagesChangedRow
	var files []searchdb.FilesChangedRow
	err = x.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		tx.OpenWith(useIndexes)
		q := searchdb.New(tx)
		if tasks, err = q.TasksChanged(ctx, maxBody, after, upto); err == nil {
			messages, err = q.MessagesChanged(ctx, maxBody, after, upto)
		}
		if err == nil {
			files, err = q.FilesChanged(ctx, after, upto)
		}
		return err
	})
	entries = []entry{}
	for _, t := range tasks {
		entries = append(entries, entry{Kind: api.HitTask, Ref: t.Key, Project: t.Project, Task: t.Key, Title: t.Title, Body: t.Body, Digest: t.Digest})
	}
	lastEdit := map[string]int{}
	for i, m := range messages {
		lastEdit[m.Ref] = i
	}
	for i, m := range messages {
		if lastEdit[m.Ref] == i {
			body := strings.TrimSpace(m.Body + "\n" + m.Attached)
			entries = append(entries, entry{Kind: api.HitMessage, Ref: m.Ref, Project: m.Project, Task: m.Task, Title: m.Author, Body: body})
		}
	}
	for _, f := range files {
		e := entry{Kind: api.HitFile, Ref: f.Project + "/" + f.Path, Project: f.Project, Title: f.Path}
		if f.ID == "" {
			gone = append(gone, e.Ref)
			continue
		}
		if file.IsText(f.ContentType) {
			// Storage logs its own faults. One unreadable file must not stop the index, so it is found by name alone.
			e.Body, _, _ = x.files.Text(ctx, api.File{ID: f.ID, SHA256: f.Sha256, Size: f.Size}, 0, 2*maxBody)
			e.Body = call.Clip(e.Body, maxBody)
		}
		entries = append(entries, e)
	}
	return entries, gone, err
}

// words lists an entry's distinct words, each after the letter of its place.
func (e *entry) words() []string {
	seen, all := map[string]bool{}, []string{}
	add := func(place, text string) {
		for word := range words(text) {
			if key := place + word.folded; !seen[key] {
				seen[key], all = true, append(all, key)
			}
		}
	}
	add(anywhere, e.Body)
	if e.Kind != api.HitMessage {
		add(anywhere, e.Title)
		add(inTitle, e.Title)
	}
	return all
}
