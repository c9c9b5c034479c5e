package overview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// reporter gathers one report. It finds what the digest does and more, and words it for the eye.
type reporter struct {
	tx         *call.Tx
	db         *overviewdb.Queries
	attendance *task.Attendance
	projects   []string
	speaker    speaker
	api.Report
}

func report(ctx context.Context, tx *call.Tx, attendance *task.Attendance, in api.BoardReportInput) (api.Report, error) {
	projects, err := scope(tx, in.OnBehalfOf, in.Project)
	if err != nil {
		return api.Report{}, err
	}
	r := reporter{tx: tx, db: overviewdb.New(tx), attendance: attendance, projects: projects, speaker: speaker(cmp.Or(in.Lang, tx.Language))}
	r.Since, r.Until, r.Paused = periodStart(tx, in.Since), tx.Now(), allPaused(tx, in.Project, projects)
	if earliest := tx.Now().Add(-api.MaxReportDays * 24 * time.Hour); r.Since.Before(earliest) {
		r.Since = earliest
	}
	for _, add := range []func(context.Context) error{r.addNeeds, r.addWork, r.addFailures, r.addWaiting, r.addCosts} {
		if err := add(ctx); err != nil {
			return api.Report{}, err
		}
	}
	r.Text = r.speaker.write(r.Report)
	return r.Report, nil
}

// worded makes a report's group of a digest's.
func worded(g api.DigestGroup, word func(api.DigestItem) string) api.ReportGroup {
	out := api.ReportGroup{Count: min(g.Count, api.MaxCount), Items: make([]api.ReportItem, len(g.Items))}
	for i, item := range g.Items {
		out.Items[i] = api.ReportItem{DigestItem: item, Text: word(item)}
	}
	return out
}

func (r *reporter) addNeeds(ctx context.Context) error {
	entries, err := r.needed(ctx)
	if err != nil {
		return err
	}
	g, err := needs(ctx, r.tx, entries)
	r.NeedsYou = worded(g, r.speaker.wanted)
	return err
}

// needed lists the reader's inbox. A bridge has none, and the people in its room want to hear of theirs.
func (r *reporter) needed(ctx context.Context) ([]entry, error) {
	if r.tx.Actor.Kind != api.KindBridge {
		entries, _, err := waiting(ctx, r.tx, r.projects)
		return entries, err
	}
	return waitingFor(ctx, r.tx, r.projects, reader{level: api.LevelOwner, decides: true, mentionsRead: r.tx.Position.Head})
}

func (r *reporter) addWork(ctx context.Context) error {
	merged, err := group(r.db.ReportMerged(ctx, r.Since, r.projects))
	if err != nil {
		return err
	}
	finished, err := group(r.db.ReportFinished(ctx, r.Since, r.projects))
	if err != nil {
		return err
	}
	held, err := group(r.db.DigestInProgress(ctx, r.projects))
	title := func(item api.DigestItem) string { return shorten(item.Title) }
	r.Merged, r.Finished = worded(merged, title), worded(finished, title)
	r.InProgress = worded(held, r.speaker.held)
	return err
}

func (r *reporter) addFailures(ctx context.Context) error {
	rows, err := r.db.ReportFailed(ctx, r.Since, r.projects)
	r.Failed.Items = make([]api.ReportItem, len(rows))
	for i, row := range rows {
		item := api.ReportItem{
			DigestItem: api.DigestItem{Task: row.Task, Title: row.Title, Member: row.Member},
			Check:      row.CheckName, Times: row.Times, Status: api.Status(row.Status),
		}
		item.Reason, item.Detail = r.speaker.cause(row)
		item.Text = r.speaker.failure(item)
		r.Failed.Count, r.Failed.Items[i] = min(row.Total, api.MaxCount), item
	}
	return err
}

// cause tells the tracker's own rejections apart, and picks the words that say why.
func (s speaker) cause(row overviewdb.ReportFailedRow) (reason, detail string) {
	said := oneLine(s.say(words.From(row.Wording, row.Words)))
	files, conflict := review.ConflictIn(row.Words)
	switch {
	case row.CheckName != "":
		return "check", oneLine(excerpt.Headline(row.Words))
	case row.Member == "" && conflict:
		return "conflict", oneLine(files)
	case row.Member == "":
		return "returned", said
	case row.How == string(api.EndExpired):
		return row.How, ""
	}
	return row.How, said
}

// addWaiting counts more as stuck than the digest does: by the morning, an agent that is offline or paused has cost the night.
func (r *reporter) addWaiting(ctx context.Context) error {
	idle, err := findIdle(ctx, r.tx, r.attendance, r.projects)
	if err != nil {
		return err
	}
	stuck, err := stuckBehind(ctx, r.tx, r.projects, idle.holds, api.MaxCount)
	if err != nil {
		return err
	}
	queued, err := group(r.db.ReportQueued(ctx, idle.busy, r.projects, api.MaxCount))
	if err != nil {
		return err
	}
	why, err := idle.reasons(ctx, r.tx, slices.Concat(stuck.Items, queued.Items))
	word := func(item api.DigestItem) string {
		if unattended := why[item.Task]; unattended != nil {
			return r.speaker.unattended(item, *unattended)
		}
		return r.speaker.stuck(item)
	}
	for i := range queued.Items {
		queued.Items[i].Reason = string(api.UnattendedBusy)
	}
	r.Stuck, r.Queued = worded(stuck, word), worded(queued, word)
	return err
}

func (r *reporter) addCosts(ctx context.Context) error {
	rows, err := r.db.ReportCosts(ctx, r.Since, r.Until, r.projects)
	r.ByAgent.Items, r.ByFeature.Items = []api.ReportItem{}, []api.ReportItem{}
	for _, row := range rows {
		item := api.ReportItem{DigestItem: api.DigestItem{Task: row.Task, Title: row.Title, Member: row.Member}, CostUSD: row.CostUsd}
		into := &r.ByFeature
		switch {
		case row.Sort == "total":
			r.CostUSD = row.CostUsd
			continue
		case row.Sort == "member":
			into, item.Text = &r.ByAgent, row.Member
		case row.Task != "":
			item.Text = shorten(row.Title)
		case row.Total == 1:
			continue // with no feature, this only repeats the total
		default:
			item.Text = r.speaker.say(words.New("report.other_work"))
		}
		into.Count, into.Items = min(row.Total, api.MaxCount), append(into.Items, item)
	}
	return err
}
