// Package run keeps runs, their leases and their transcripts. It knows nothing of what a run's end means for its task.
package run

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run/rundb"
	"uix.su/teamboard/server/internal/store"
)

// Register adds the operations that read runs, and those that keep them alive. None of them waits for another writer.
func Register(p *call.Pipeline) {
	call.Handle(p, api.RunGet, get)
	call.Handle(p, api.RunList, list)
	call.Handle(p, api.RunTranscript, readTranscript)
	call.HandleUnlocked(p, api.RunHeartbeat, heartbeat)
	call.HandleUnlocked(p, api.RunAppend, appendTranscript)
	p.Daily("transcripts", func(ctx context.Context) error { return forgetTranscripts(ctx, p) })
}

// Run is a stored run.
type Run struct {
	api.Run
	// Origin is the person's message or task that it is counted against.
	Origin string
	// StatusBefore is its task's, before a work run took it.
	StatusBefore api.Status
	Cause        api.Cause

	leaseSeconds     float64
	entries          int
	transcriptBytes  int64
	transcriptErased bool
}

const columns = `id, kind, project, coalesce(task, ''), member, origin, status_before, coalesce(revision, ''), check_name, git, lease_seconds,
	lease_expires_at, end_reason, reason, wording, cause, activity, entries, transcript_bytes, input_tokens, output_tokens, cost_usd, started_at, ended_at, agent,
	transcript_erased`

func scan(row pgx.Row, more ...any) (r Run, err error) {
	err = row.Scan(append([]any{&r.ID, &r.Kind, &r.Project, &r.Task, &r.Member, &r.Origin, &r.StatusBefore, &r.Revision, &r.Check, &r.Git,
		&r.leaseSeconds, &r.LeaseExpiresAt, &r.EndReason, &r.Reason, &r.Wording, &r.Cause, &r.Activity, &r.entries, &r.transcriptBytes,
		&r.Usage.InputTokens, &r.Usage.OutputTokens, &r.Usage.CostUSD, &r.StartedAt, &r.EndedAt, &r.Agent, &r.transcriptErased}, more...)...)
	if r.State = api.RunLive; r.EndedAt != nil {
		r.State = api.RunEnded
	}
	return r, err
}

func (r Run) leaseLost() error {
	return call.LeaseLost(r.ID, r.EndReason, words.From(r.Wording, r.Reason))
}

func query(ctx context.Context, tx *call.Tx, condition string, args ...any) ([]Run, error) {
	rows, err := tx.Query(ctx, "select "+columns+" from runs where "+condition, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Run, error) { return scan(row) })
}

// Find loads a run that the actor sees.
func Find(ctx context.Context, tx *call.Tx, id string) (Run, error) {
	found, err := query(ctx, tx, "id = $1", id)
	if err != nil {
		return Run{}, err
	}
	if len(found) == 0 || !tx.Actor.Sees(found[0].Project) {
		return Run{}, words.Refuse(api.CodeNotFound, "run.not_found", "run", id)
	}
	return found[0], nil
}

// lock is Find for a write to the run. One that is ending it may be long, so this keeps no connection waiting for it.
func lock(ctx context.Context, tx *call.Tx, id string) (Run, error) {
	found, err := query(ctx, tx, "id = $1 and member = $2 for no key update skip locked", id, tx.Actor.Name)
	if err != nil {
		return Run{}, err
	}
	if len(found) > 0 && tx.Actor.Sees(found[0].Project) {
		return found[0], nil
	}
	r, err := Find(ctx, tx, id)
	if err == nil && r.Member == tx.Actor.Name {
		err = call.ErrBusy
	}
	return r, err
}

// FindLive is Find, but refuses a run that has ended.
func FindLive(ctx context.Context, tx *call.Tx, id string) (Run, error) {
	r, err := Find(ctx, tx, id)
	if err == nil && r.EndedAt != nil {
		err = r.leaseLost()
	}
	return r, err
}

// Live lists every live run, oldest first.
func Live(ctx context.Context, tx *call.Tx) ([]Run, error) {
	return query(ctx, tx, "ended_at is null order by started_at")
}

// Latest returns the newest of the actor's live runs, or nil.
func Latest(ctx context.Context, tx *call.Tx) (*Run, error) {
	found, err := query(ctx, tx, "member = $1 and ended_at is null order by started_at desc limit 1", tx.Actor.Name)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func get(ctx context.Context, tx *call.Tx, in api.RunInput) (api.Run, error) {
	r, err := Find(ctx, tx, in.Run)
	return r.Run, err
}

type sortKey struct {
	At time.Time
	ID string
}

func list(ctx context.Context, tx *call.Tx, in api.RunListInput) (page api.List[api.Run], err error) {
	var where store.Where
	where.Within(tx.Listed(in.Task))
	order := "started_at desc, id desc"
	if member := strings.ToLower(in.Member); member != "" {
		// With an equality, PostgreSQL would walk all runs by time, expecting to meet this member's soon.
		where.And("member between ? and ?", member, member)
		order = "member desc, " + order
	}
	if in.Task != "" {
		key, err := tx.TaskKey(ctx, in.Task)
		if err != nil {
			return page, err
		}
		where.And("task = ?", key)
	}
	switch in.State {
	case api.RunLive:
		where.And("ended_at is null")
	case api.RunEnded:
		where.And("ended_at is not null")
	}
	if after, err := call.After[sortKey](tx, in.Page); err != nil {
		return page, err
	} else if after != nil {
		where.And("(started_at, id) < (?, ?)", after.At, after.ID)
	}
	runs, err := query(ctx, tx, where.String()+" order by "+order+" limit "+strconv.Itoa(in.Size()+1), where.Args...)
	if err != nil {
		return page, err
	}
	return call.List(tx, in.Page, shown(runs), func(i int) sortKey { return sortKey{runs[i].StartedAt, runs[i].ID} })
}

func shown(runs []Run) []api.Run {
	items := make([]api.Run, len(runs))
	for i, r := range runs {
		items[i] = r.Run
	}
	return items
}

func emit(tx *call.Tx, event api.EventType, r Run) {
	tx.Emit(api.Event{Type: event, Project: r.Project, Task: r.Task, Data: api.EventData{Run: &r.Run}})
}

// Cost returns what a task's own runs have cost, and the total with those of its descendants.
func Cost(ctx context.Context, tx *call.Tx, task string) (own, total float64, err error) {
	sum, err := rundb.New(tx).RunSumCost(ctx, task)
	return sum.Own, sum.Total, err
}
