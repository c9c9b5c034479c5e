package overview

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/overview/overviewdb"
	"uix.su/teamboard/server/internal/task"
)

// kinds follows the ranks of the query InboxList.
var kinds = []api.InboxKind{api.InboxPermission, api.InboxQuestion, api.InboxStuck, api.InboxPlan, api.InboxReview, api.InboxMention}

// entry names an item, and sorts it.
type entry = overviewdb.InboxListRow

func inbox(ctx context.Context, tx *call.Tx, in api.InboxListInput) (out api.Inbox, err error) {
	projects, err := scope(tx, in.OnBehalfOf, in.Project)
	if err != nil {
		return out, err
	}
	after, err := call.After[entry](ctx, tx, in.Page)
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
	items, err := load(ctx, tx, entries[:min(len(entries), in.Size()+1)])
	if err != nil {
		return out, err
	}
	if out.Unread, err = overviewdb.New(tx).UnreadCount(ctx, marks.Chat, tx.Actor.Name, projects); err != nil {
		return out, err
	}
	out.List, err = call.List(ctx, tx, in.Page, items, func(i int) entry { return entries[i] })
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
	entries, err := overviewdb.New(tx).InboxList(ctx, overviewdb.InboxListParams{
		Member: tx.Actor.Name, Projects: projects, MentionsRead: marks.Mentions,
		Decides: tx.Actor.Person() && level.AtLeast(api.LevelWorker), Owner: level == api.LevelOwner,
	})
	slices.SortFunc(entries, pressing)
	return entries, api.ReadMarks(marks), err
}

func pressing(a, b entry) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.At.Compare(b.At), strings.Compare(a.ID, b.ID))
}

func load(ctx context.Context, tx *call.Tx, entries []entry) ([]api.InboxItem, error) {
	items := make([]api.InboxItem, len(entries))
	for i, e := range entries {
		items[i] = api.InboxItem{ID: e.ID, Kind: kinds[e.Rank], At: e.At}
		if err := fill(ctx, tx, &items[i], e); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func fill(ctx context.Context, tx *call.Tx, item *api.InboxItem, e entry) error {
	if e.Task != "" {
		t, err := task.Find(ctx, tx, e.Task)
		if err != nil {
			return err
		}
		item.Task = new(task.Brief(tx, t))
	}
	switch item.Kind {
	case api.InboxPlan, api.InboxReview:
		return nil
	case api.InboxMention:
		events, err := feed.BySeq(ctx, tx, e.Seq)
		if err == nil {
			item.Message = &events[0]
		}
		return err
	}
	open, err := ask.OpenOn(ctx, tx, e.Task)
	if i := slices.IndexFunc(open, func(a api.Ask) bool { return a.ID == e.ID }); i >= 0 {
		item.Ask = &open[i]
	}
	return err
}

// markRead stops at the head, so that a mark cannot hide what is yet to come.
func markRead(ctx context.Context, tx *call.Tx, in api.InboxReadInput) (api.ReadMarks, error) {
	at, err := tx.Position(ctx)
	if err != nil {
		return api.ReadMarks{}, err
	}
	marks, err := overviewdb.New(tx).MarksAdvance(ctx, tx.Actor.Name, min(in.Chat, at.Head), min(in.Mentions, at.Head))
	return api.ReadMarks(marks), err
}
