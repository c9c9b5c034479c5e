package overview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/overview/overviewdb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// kinds follows the ranks of the query InboxList.
var kinds = []api.InboxKind{
	api.InboxPermission, api.InboxQuestion, api.InboxStuck, api.InboxPlan, api.InboxReview, api.InboxRejected, api.InboxMention, api.InboxAssigned,
}

// entry names an item, and sorts it.
type entry struct {
	overviewdb.InboxListRow
	// wait is set for a stuck task that has no Ask.
	wait *api.Wait
}

func stuckEntry(id, task string, at time.Time, wait api.Wait) entry {
	return entry{overviewdb.InboxListRow{Rank: slices.Index(kinds, api.InboxStuck), At: at, ID: id, Task: task}, &wait}
}

func inbox(ctx context.Context, tx *call.Tx, in api.InboxListInput) (out api.Inbox, err error) {
	projects, err := scope(tx, in.OnBehalfOf, in.Project)
	if err != nil {
		return out, err
	}
	after, err := call.After[entry](tx, in.Page)
	if err != nil {
		return out, err
	}
	entries, marks, err := waiting(ctx, tx, projects)
	if err != nil {
		return out, err
	}
	out.Count, out.Read = len(entries), marks
	if after != nil {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return pressing(e, *after) <= 0 })
	}
	items, err := loadPage(ctx, tx, entries[:min(len(entries), in.Size())])
	if err != nil {
		return out, err
	}
	unread, err := overviewdb.New(tx).UnreadCount(ctx, marks.Chat, tx.Actor.Name, projects)
	if err != nil {
		return out, err
	}
	out.Unread, out.FirstUnread = unread.Count, unread.First
	out.List, err = call.ListCut(tx, in.Page, items, len(items) < len(entries), func(i int) entry { return entries[i] })
	return out, err
}

// waiting lists all that needs the actor. Asks and reviews need only a person who may work.
func waiting(ctx context.Context, tx *call.Tx, projects []string) ([]entry, api.ReadMarks, error) {
	marks, err := overviewdb.New(tx).MarksGet(ctx, tx.Actor.Name)
	if err != nil {
		return nil, api.ReadMarks{}, err
	}
	// The member's own level counts: what a delegate token cannot do still waits for its person.
	level := tx.Roster.Members[tx.Actor.Name].Level
	entries, err := waitingFor(ctx, tx, projects, reader{level, tx.Actor.Person() && level.AtLeast(api.LevelWorker), marks.Mentions})
	return entries, api.ReadMarks(marks), err
}

// reader is what an inbox depends on, beside the actor's name.
type reader struct {
	level        api.Level
	decides      bool
	mentionsRead int64
}

func waitingFor(ctx context.Context, tx *call.Tx, projects []string, r reader) ([]entry, error) {
	projects = slices.DeleteFunc(slices.Clone(projects), tx.Roster.Archived)
	rows, err := overviewdb.New(tx).InboxList(ctx, overviewdb.InboxListParams{
		Member: tx.Actor.Name, Projects: projects, MentionsRead: r.mentionsRead,
		Decides: r.decides, Owner: r.level == api.LevelOwner,
	})
	var entries []entry
	if err == nil && r.decides {
		entries, err = unasked(ctx, tx, projects, r.level)
	}
	for _, row := range rows {
		entries = append(entries, entry{InboxListRow: row})
	}
	slices.SortFunc(entries, pressing)
	return entries, err
}

// unasked lists the waits that open no Ask and that a person of this level can end, and the actor's own work.
func unasked(ctx context.Context, tx *call.Tx, projects []string, level api.Level) ([]entry, error) {
	held, err := heldForPerson(ctx, tx, projects, level)
	if err != nil {
		return nil, err
	}
	blocked, err := blockedByPerson(ctx, tx, projects, level)
	if err != nil {
		return nil, err
	}
	return withOwnWork(ctx, tx, projects, append(held, blocked...))
}

func pressing(a, b entry) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.At.Compare(b.At), strings.Compare(a.ID, b.ID))
}

// loadPage loads a few entries at a time, until their texts fill a page.
func loadPage(ctx context.Context, tx *call.Tx, entries []entry) (items []api.InboxItem, err error) {
	const few = 25
	for room := store.PageBytes; len(items) < len(entries) && room > 0; {
		more, err := load(ctx, tx, entries[len(items):min(len(entries), len(items)+few)])
		if err != nil {
			return nil, err
		}
		for _, item := range more {
			room -= len(cmp.Or(item.Ask, &api.Ask{}).Text) + len(cmp.Or(item.Message, &api.Event{}).Data.Text)
		}
		items = append(items, more...)
	}
	return items, nil
}

// load fills in the entries' Asks, tasks and messages, with a query for each kind.
func load(ctx context.Context, tx *call.Tx, entries []entry) ([]api.InboxItem, error) {
	items := make([]api.InboxItem, len(entries))
	byID, bySeq := map[string]*api.InboxItem{}, map[int64]*api.InboxItem{}
	var keys []string
	for i, e := range entries {
		items[i] = api.InboxItem{ID: e.ID, Kind: kinds[e.Rank], At: e.At, Wait: e.wait}
		byID[e.ID], bySeq[e.Seq], keys = &items[i], &items[i], append(keys, e.Task)
	}
	asks, err := ask.Load(ctx, tx, slices.Collect(maps.Keys(byID)))
	if err != nil {
		return nil, err
	}
	for _, a := range asks {
		byID[a.ID].Ask = &a
	}
	messages, err := feed.BySeq(ctx, tx, slices.Collect(maps.Keys(bySeq))...)
	if err != nil {
		return nil, err
	}
	for _, message := range messages {
		bySeq[message.Seq].Message = &message
	}
	for i, item := range items {
		if item.Ask != nil {
			keys[i] = item.Ask.Task
		}
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	for _, t := range tasks {
		for i, key := range keys {
			if key == t.Key {
				items[i].Task = new(set.Brief(t))
			}
		}
	}
	return items, err
}

// markRead stops at the head, so that a mark cannot hide what is yet to come.
func markRead(ctx context.Context, tx *call.Tx, in api.InboxReadInput) (api.ReadMarks, error) {
	at := tx.Position
	marks, err := overviewdb.New(tx).MarksAdvance(ctx, tx.Actor.Name, min(in.Chat, at.Head), min(in.Mentions, at.Head))
	return api.ReadMarks(marks), err
}
