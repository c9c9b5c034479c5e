package overview

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
	"uix.su/teamboard/server/internal/task"
)

// digestItems matches the limit of the digest's queries.
const digestItems = 10

func digest(ctx context.Context, tx *call.Tx, in api.BoardDigestInput) (d api.Digest, err error) {
	projects, err := scope(tx, in.OnBehalfOf, in.Project)
	if err != nil {
		return d, err
	}
	d.Since, d.Paused = periodStart(tx, in.Since), allPaused(tx, in.Project, projects)
	queries := overviewdb.New(tx)
	if d.Finished, err = group(queries.DigestFinished(ctx, d.Since, projects)); err != nil {
		return d, err
	}
	if d.InProgress, err = group(queries.DigestInProgress(ctx, projects)); err != nil {
		return d, err
	}
	if d.Stuck, err = stuck(ctx, tx, projects); err != nil {
		return d, err
	}
	entries, _, err := waiting(ctx, tx, projects)
	if err != nil {
		return d, err
	}
	if d.NeedsYou, err = needs(ctx, tx, entries); err != nil {
		return d, err
	}
	d.Text = speak(d, cmp.Or(in.Lang, tx.Language))
	return d, nil
}

func periodStart(tx *call.Tx, since time.Time) time.Time {
	if since.IsZero() {
		return tx.Now().Add(-24 * time.Hour)
	}
	return since
}

// allPaused reports a pause of the board, or of the one project that was asked for.
func allPaused(tx *call.Tx, asked string, projects []string) bool {
	return tx.Roster.Paused || (asked != "" && tx.Roster.Projects[projects[0]].Paused)
}

type taskRow interface {
	overviewdb.DigestFinishedRow | overviewdb.DigestInProgressRow | overviewdb.DigestStuckRow |
		overviewdb.ReportMergedRow | overviewdb.ReportFinishedRow | overviewdb.ReportQueuedRow
}

func group[Row taskRow](rows []Row, err error) (api.DigestGroup, error) {
	g := api.DigestGroup{Items: []api.DigestItem{}}
	for _, row := range rows {
		t := overviewdb.DigestStuckRow(row)
		g.Count, g.Items = t.Total, append(g.Items, api.DigestItem{Task: t.Key, Title: t.Title, Member: t.Member})
	}
	return g, err
}

// longRest is the least that must be left of an agent's rest for its work to count as stuck. An ordinary back-off is shorter.
const longRest = time.Hour

// stuck sums up the tasks that an Ask lists, and those that only a budget or an agent's long rest keeps from running.
func stuck(ctx context.Context, tx *call.Tx, projects []string) (api.DigestGroup, error) {
	found, err := holds(ctx, tx, projects)
	if err != nil {
		return api.DigestGroup{}, err
	}
	found = slices.DeleteFunc(found, func(h hold) bool { return !lasts(h.wait, tx.Now()) })
	return stuckBehind(ctx, tx, projects, found, math.MaxInt32)
}

// stuckBehind sums up the tasks that an Ask lists, and those that these holds keep. It counts at most so many of each queue.
func stuckBehind(ctx context.Context, tx *call.Tx, projects []string, found []hold, most int) (api.DigestGroup, error) {
	var queues, inReview []string
	for _, h := range found {
		queues, inReview = append(queues, h.Queue), append(inReview, h.Tasks...)
	}
	queues = slices.Compact(queues) // each absent agent has a hold on the same queue
	g, err := group(overviewdb.New(tx).DigestStuck(ctx, overviewdb.DigestStuckParams{Projects: projects, Queues: queues, Most: most, InReview: inReview}))
	if err != nil {
		return g, err
	}
	return g, explain(ctx, tx, g.Items, found)
}

// lasts reports a hold that ends by itself, but not soon. The subject of a rest is its end.
func lasts(wait api.Wait, now time.Time) bool {
	until, err := time.Parse(time.RFC3339, wait.Subject)
	return wait.Code == api.WaitBudget || (wait.Code == api.WaitBackoff && err == nil && until.Sub(now) >= longRest)
}

// explain gives each stuck task the first of its waits as its reason, unless a hold alone keeps it.
func explain(ctx context.Context, tx *call.Tx, items []api.DigestItem, found []hold) error {
	keys := keysOf(items)
	asked, err := overviewdb.New(tx).AskListTasks(ctx, keys)
	if err != nil {
		return err
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	for i, t := range tasks {
		waits := slices.DeleteFunc(slices.Clone(set.Brief(t).WaitingFor), passes)
		held := slices.IndexFunc(found, func(h hold) bool {
			return slices.Contains(h.Tasks, t.Key) || (h.Queue != "" && h.Queue == t.ReadyQueue())
		})
		if len(waits) > 0 && slices.Contains(asked, t.Key) {
			items[i].Reason = string(waits[0].Code)
		} else if held >= 0 {
			items[i].Reason = string(found[held].wait.Code)
		}
	}
	return err
}

// passes reports a wait that ends at a set time, and so is not why a task is stuck.
func passes(wait api.Wait) bool {
	return wait.Code == api.WaitReserved || wait.Code == api.WaitNotBefore || wait.Code == api.WaitBackoff
}

func keysOf(items []api.DigestItem) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Task
	}
	return keys
}

func needs(ctx context.Context, tx *call.Tx, entries []entry) (api.DigestGroup, error) {
	items, err := load(ctx, tx, entries[:min(len(entries), digestItems)])
	if err != nil {
		return api.DigestGroup{}, err
	}
	g := api.DigestGroup{Count: len(entries), Items: make([]api.DigestItem, len(items))}
	set := task.Open(tx)
	for i, item := range items {
		// The tracker's own Asks are in English, so a task's title speaks for them.
		if a := item.Ask; a != nil && item.Task == nil && len(a.Tasks) > 0 {
			first, err := set.Load(ctx, a.Tasks[:1])
			if err != nil {
				return g, err
			}
			item.Task = new(set.Brief(first[0]))
		}
		g.Items[i] = needed(item)
	}
	return g, nil
}

func needed(item api.InboxItem) api.DigestItem {
	named := api.DigestItem{Reason: string(item.Kind)}
	if item.Task != nil {
		named.Task, named.Title = item.Task.Key, item.Task.Title
	}
	switch {
	case item.Message != nil:
		named.Member, named.Title = item.Message.Actor+item.Message.Data.Guest, shorten(item.Message.Data.Text)
		named.Seq = item.Message.Seq
	case item.Wait != nil && item.Wait.Code == api.WaitElsewhere:
		named.Reason = string(api.WaitElsewhere)
	case item.Wait != nil && item.Wait.Task != "":
		named.Reason = string(api.WaitDependency)
	case item.Wait != nil:
		named.Reason, named.Member = string(item.Wait.Code), item.Wait.Subject
	case item.Ask != nil:
		named.Ask, named.Member = item.Ask.ID, item.Ask.From
		if len(item.Ask.Options) > 0 {
			named.Options = &item.Ask.Options
		}
		if item.Ask.From != "" || item.Task == nil {
			named.Member, named.Title = cmp.Or(item.Ask.From, item.Ask.Args["member"]), shorten(item.Ask.Text)
		}
	}
	return named
}
