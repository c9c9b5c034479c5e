package call

import (
	"context"
	"errors"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Tx is an admitted call's transaction. It satisfies sqlc's DBTX.
type Tx struct {
	*store.Tx
	Pipeline *Pipeline
	// Roster is exact for this transaction, but for its own changes; see ReloadRoster.
	Roster    *roster.Roster
	Actor     Actor
	Transport Transport
	// Language is the caller's, for words in a result.
	Language string
	// Run is the live run of the actor's that the write names, or nil.
	Run *Fence
	// Position is the last event that the transaction saw when it began.
	Position api.Position

	mode        store.Mode
	now         time.Time
	today       string
	events      []api.Event
	stored      int // events[:stored] are in the log
	guards      []statement
	afterCommit []func()
}

type statement struct {
	sql  string
	args []any
}

// errExclusive undoes a Shared write, which then runs again as an Exclusive one.
var errExclusive = errors.New("the write needs the board to itself")

// Shared reports a write that runs beside others.
func (tx *Tx) Shared() bool { return tx.mode == Shared }

// NeedExclusive goes before whatever reaches past the rows that a write has locked.
// In a Shared write it returns an error, after which the pipeline runs the handler again alone.
func (tx *Tx) NeedExclusive() error {
	if tx.Shared() {
		return errExclusive
	}
	return nil
}

// Now is the board's clock when the transaction was admitted. It follows the database's, so all servers agree.
func (tx *Tx) Now() time.Time { return tx.now }

// Today names the day that budgets count, in the server's time zone.
func (tx *Tx) Today() string {
	if tx.today == "" {
		tx.today = tx.Pipeline.Day(tx.now)
	}
	return tx.today
}

const maxBackoff = 30 * time.Minute

// Backoff is when to try again after the nth failure.
func (tx *Tx) Backoff(n int) *time.Time {
	base := tx.Pipeline.Settings.RetryBackoff
	return new(tx.now.Add(max(base, min(maxBackoff, base<<min(n-1, 10)))))
}

// Project finds a project that the actor sees, by its key in any letter case.
func (tx *Tx) Project(key string) (*roster.Project, error) {
	return tx.Roster.Project(tx.Actor.Member, key)
}

// ProjectFilter resolves an optional project key, and leaves an empty one empty.
func (tx *Tx) ProjectFilter(key string) (string, error) {
	if key == "" {
		return "", nil
	}
	project, err := tx.Project(key)
	if err != nil {
		return "", err
	}
	return project.Key, nil
}

// TaskKey resolves the key, in any letter case, of a task that the actor sees, for a list that it filters.
func (tx *Tx) TaskKey(ctx context.Context, name string) (string, error) {
	key, project := strings.ToUpper(strings.TrimSpace(name)), ""
	err := tx.QueryRow(ctx, "select project from tasks where key = $1", key).Scan(&project)
	if store.Missing(err) || (err == nil && !tx.Actor.Sees(project)) {
		return "", words.Refuse(api.CodeNotFound, "task.not_found", "task", name)
	}
	return key, err
}

// Member finds a member that the actor is shown, by its name in any letter case.
func (tx *Tx) Member(name string) (*roster.Member, error) {
	if member := tx.Roster.Members[strings.ToLower(name)]; member != nil && roster.Knows(tx.Actor.Member, member.Member) {
		return member, nil
	}
	return nil, words.Refuse(api.CodeNotFound, "member.not_found", "member", name)
}

// Board returns the settings of the whole team.
func (tx *Tx) Board() api.Board {
	settings := tx.Pipeline.Settings
	return api.Board{
		Paused: tx.Roster.Paused, Responder: tx.Roster.Responder,
		Timezone: settings.Timezone.String(), PublicURL: settings.PublicURL, Version: settings.Version,
	}
}

// Listed returns the projects whose things a list shows, or nil for all. It leaves out the archived ones, unless the list is of a named thing's.
func (tx *Tx) Listed(named ...string) []string {
	if strings.Join(named, "") != "" {
		return tx.Actor.Projects
	}
	return tx.Roster.Listed(tx.Actor.Member)
}

// ReloadRoster makes tx.Roster show the transaction's own changes.
func (tx *Tx) ReloadRoster(ctx context.Context) (err error) {
	tx.Roster, err = roster.Read(ctx, tx.Tx)
	return err
}

// Emit adds an event by the actor, stored at the commit. The event's data must not change afterwards.
func (tx *Tx) Emit(event api.Event) { tx.EmitAs(tx.Actor, event) }

// EmitAs is Emit for another actor.
func (tx *Tx) EmitAs(actor Actor, event api.Event) {
	if event.Actor == "" && !actor.Guest {
		event.Actor = actor.Name
	}
	if event.Via == "" {
		event.Via = actor.Via
	}
	tx.events = append(tx.events, event)
}

// Notice says something in the feed as the tracker.
func (tx *Tx) Notice(project, task string, says words.Phrase) {
	tx.EmitAs(Tracker, api.Event{Type: api.EventNotice, Project: project, Task: task, Data: noticeData(says)})
}

// NoticeAbout is a Notice in the team room that reaches only those who are shown the member.
func (tx *Tx) NoticeAbout(member string, says words.Phrase) {
	data := noticeData(says)
	if about := tx.Roster.Members[member]; about != nil {
		data.Member = new(about.Member)
	}
	tx.EmitAs(Tracker, api.Event{Type: api.EventNotice, Data: data})
}

func noticeData(says words.Phrase) api.EventData {
	return api.EventData{Text: says.String(), Code: says.Code(), Args: says.Args}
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
	events, err := tx.Events(ctx)
	return events[len(events)-1], err
}

// Events stores the transaction's events now, and returns them with their seqs. As after Append, little may follow.
func (tx *Tx) Events(ctx context.Context) ([]api.Event, error) {
	if err := tx.storeEvents(); err != nil {
		return tx.events, err
	}
	return tx.events, tx.Flush(ctx)
}

// Guard adds a statement that runs last before the commit, while no other
// writer of events does. It lets Shared writes, which run side by side, keep a
// limit that they have in common: it sees all that committed before, and may fail the transaction.
func (tx *Tx) Guard(sql string, args ...any) { tx.guards = append(tx.guards, statement{sql, args}) }

// AfterCommit runs fn once the transaction has committed and freed its connection.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

func (tx *Tx) storeEvents() error {
	pending := tx.events[tx.stored:]
	if len(pending) == 0 {
		return nil
	}
	tx.stored = len(tx.events)
	feed.AwaitTurn(tx.Tx)
	return feed.Append(tx.Tx, tx.now, pending)
}

func (tx *Tx) commit(ctx context.Context) error {
	if err := tx.storeEvents(); err != nil {
		return err
	}
	for _, guard := range tx.guards {
		tx.Queue(guard.sql, guard.args...)
	}
	return tx.Commit(ctx)
}
