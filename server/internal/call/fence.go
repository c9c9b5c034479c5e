package call

import (
	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/store"
)

// Fence is the live run that a write names.
type Fence struct {
	ID      string
	Kind    api.RunKind
	Project string
	Task    string
	// Origin is the person's message or task that everything this run writes is counted against.
	Origin string
	// Ended says that this very write has ended the run, which leaves no lease to renew.
	Ended bool
}

type namedRun struct {
	Fence
	member, ended, reason string
	wording               api.Wording
}

func (c *Call) fenced() bool { return c.Envelope.Run != "" && !c.spec.Unfenced }

// fenceSQL reads the named run. A write that runs beside others holds its row, so that it cannot
// end meanwhile. An Exclusive one need not, and so never keeps the run's heartbeats waiting.
func fenceSQL(mode store.Mode) string {
	const sql = "select id, kind, project, coalesce(task, ''), origin, member, end_reason, reason, wording from runs where id = $1"
	if mode == Unlocked || mode == Shared {
		return sql + " for no key update"
	}
	return sql
}

func (r *namedRun) scan(row pgx.Row) error {
	return row.Scan(&r.ID, &r.Kind, &r.Project, &r.Task, &r.Origin, &r.member, &r.ended, &r.reason, &r.wording)
}

// check refuses the call unless the run is live and the actor's.
func (r *namedRun) check(c *Call) error {
	switch {
	case r == nil, r.member != c.Actor.Name && !c.Actor.Sees(r.Project):
		return words.Refuse(api.CodeNotFound, "run.not_found", "run", c.Envelope.Run)
	case r.ended != "":
		return LeaseLost(r.ID, api.EndReason(r.ended), words.From(r.wording, r.reason))
	case r.member != c.Actor.Name:
		return words.Refuse(api.CodeForbidden, "run.foreign", "run", r.ID, "member", r.member)
	}
	return nil
}

// LeaseLost refuses a write that names an ended run.
func LeaseLost(run string, how api.EndReason, reason words.Phrase) *api.Error {
	reason = reason.Changed(func(text string) string { return Clip(text, 200) })
	return words.Refuse(api.CodeLeaseLost, "run.ended", "run", run, "end", words.Join(": ", words.New("end."+string(how)), reason))
}
