package call

import (
	"context"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/store"
)

// Tx is a handler's transaction. It satisfies sqlc's DBTX.
type Tx struct {
	*store.Tx
	Pipeline *Pipeline
	// Roster is exact for this transaction, but for its own changes; see ReloadRoster.
	Roster    *Roster
	Actor     Actor
	Transport Transport
	// Run is the live run of the actor's that the write names, or nil.
	Run *Fence

	position    api.Position
	now         time.Time
	events      []api.Event
	reacted     int // events[:reacted] have had their reactions
	stored      int // events[:stored] are in the log
	closing     pgx.Batch
	afterCommit []func()
	locals      map[reflect.Type]any
}

// Local returns the transaction's own value of type T, which starts as zero.
func Local[T any](tx *Tx) *T {
	key := reflect.TypeFor[T]()
	if tx.locals[key] == nil {
		if tx.locals == nil {
			tx.locals = map[reflect.Type]any{}
		}
		tx.locals[key] = new(T)
	}
	return tx.locals[key].(*T)
}

// Reaction is one rule's answer to another's event, in the same transaction.
// It lets a rule follow a package that must not import it.
type Reaction func(ctx context.Context, tx *Tx, event api.Event) error

// React adds a reaction to events of these types. The event has no seq yet, unless it came from Append.
func (p *Pipeline) React(fn Reaction, types ...api.EventType) {
	for _, t := range types {
		p.reactions[t] = append(p.reactions[t], fn)
	}
}

// Now is the database's clock at the start of an Exclusive or fenced
// transaction. Any other has it after its first query, and this server's before.
func (tx *Tx) Now() time.Time {
	if tx.now.IsZero() {
		return time.Now().UTC().Truncate(time.Microsecond)
	}
	return tx.now
}

// Today names the day that budgets count, in the server's time zone.
func (tx *Tx) Today() string { return tx.Pipeline.Day(tx.Now()) }

// Day names the day of a moment, in the server's time zone.
func (p *Pipeline) Day(at time.Time) string { return at.In(p.Settings.Timezone).Format(time.DateOnly) }

// Emit adds an event by the actor, stored at the commit. The event's data must not change afterwards.
func (tx *Tx) Emit(event api.Event) {
	if event.Actor == "" && !tx.Actor.Guest {
		event.Actor = tx.Actor.Name
	}
	if event.Via == "" {
		event.Via = tx.Actor.Via
	}
	tx.events = append(tx.events, event)
}

// Notice says something in the feed as the tracker. code names the wording
// for translation, and args are the values in text.
func (tx *Tx) Notice(project, task, code, text string, args map[string]string) {
	tx.events = append(tx.events, api.Event{
		Type: api.EventNotice, Project: project, Task: task,
		Data: api.EventData{Text: text, Code: code, Args: args},
	})
}

// As runs fn with another actor, such as Tracker for what follows from a change by rule.
func (tx *Tx) As(actor Actor, fn func() error) error {
	before := tx.Actor
	tx.Actor = actor
	defer func() { tx.Actor = before }()
	return fn()
}

// Append is Emit for a handler that needs the event's seq. It holds up every
// other writer until the commit, so little may follow it.
func (tx *Tx) Append(ctx context.Context, event api.Event) (api.Event, error) {
	tx.Emit(event)
	sql, args, err := feed.Append(tx.events[tx.stored:])
	if err != nil {
		return event, err
	}
	if _, err := tx.Exec(ctx, feed.TurnSQL); err != nil {
		return event, err
	}
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return event, err
	}
	defer rows.Close()
	for ; rows.Next(); tx.stored++ {
		if err := rows.Scan(&tx.events[tx.stored].Seq, &tx.events[tx.stored].At); err != nil {
			return event, err
		}
	}
	return tx.events[len(tx.events)-1], rows.Err()
}

// Settle runs the reactions to the events so far. The commit does so anyway;
// a handler calls it before it reads what they change.
func (tx *Tx) Settle(ctx context.Context) error {
	for tx.reacted < len(tx.events) {
		event := tx.events[tx.reacted]
		tx.reacted++
		for _, react := range tx.Pipeline.reactions[event.Type] {
			if err := react(ctx, tx, event); err != nil {
				return err
			}
		}
	}
	return nil
}

// ExecAtCommit sends a statement with the commit, at no cost in round trips.
func (tx *Tx) ExecAtCommit(sql string, args ...any) { tx.closing.Queue(sql, args...) }

// AfterCommit runs fn once the transaction has committed and freed its connection.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

// Enqueue adds a River job that exists only if the transaction commits.
func (tx *Tx) Enqueue(ctx context.Context, job river.JobArgs, opts *river.InsertOpts) error {
	inner, err := tx.Pgx(ctx)
	if err != nil {
		return err
	}
	_, err = tx.Pipeline.jobs.InsertTx(ctx, inner, job, opts)
	return err
}

// Position is the last event that this transaction's snapshot includes.
func (tx *Tx) Position(ctx context.Context) (api.Position, error) {
	err := tx.Open(ctx)
	return tx.position, err
}

func (tx *Tx) commit(ctx context.Context) error {
	if err := tx.Settle(ctx); err != nil {
		return err
	}
	if pending := tx.events[tx.stored:]; len(pending) > 0 {
		sql, args, err := feed.Append(pending)
		if err != nil {
			return err
		}
		tx.closing.Queue(feed.TurnSQL)
		tx.closing.Queue(sql, args...)
	}
	if len(tx.events) > 0 {
		tx.AfterCommit(tx.Pipeline.Feed.Committed)
	}
	return tx.Commit(ctx, &tx.closing)
}
