package call

import (
	"context"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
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
}

const (
	fenceColumns = "id, kind, project, task, origin, member, end_reason, reason"
	renewal      = "lease_expires_at = greatest(lease_expires_at, clock_timestamp() + lease_seconds * interval '1 second')"
)

func (c *Call) fenced() bool { return c.Envelope.Run != "" && !c.spec.Unfenced }

// fence refuses the transaction unless the named run is live and the actor's.
// A write also renews the run, and holds its row so that it cannot end meanwhile.
func (c *Call) fence(tx *Tx, write bool) {
	sql := "select " + fenceColumns + " from runs where id = $1"
	if write {
		sql += " for update"
	}
	tx.OpenWith(sql, c.Envelope.Run).QueryRow(func(row pgx.Row) error {
		var run Fence
		var member, ended, reason string
		err := row.Scan(&run.ID, &run.Kind, &run.Project, &run.Task, &run.Origin, &member, &ended, &reason)
		switch {
		case store.Missing(err), err == nil && member != c.Actor.Name && !c.Actor.Sees(run.Project):
			return api.Errorf(api.CodeNotFound, "there is no run %q", c.Envelope.Run)
		case err != nil:
			return err
		case ended != "":
			return LeaseLost(run.ID, ended, reason)
		case member != c.Actor.Name:
			return api.Errorf(api.CodeForbidden, "run %s belongs to %s", run.ID, member)
		}
		tx.Run = &run
		return nil
	})
	if write {
		tx.OpenWith("update runs set "+renewal+" where id = $1 and ended_at is null and lease_expires_at is not null", c.Envelope.Run)
	}
}

// LeaseLost refuses a write that names an ended run.
func LeaseLost(run, endReason, reason string) *api.Error {
	if reason != "" {
		endReason += ": " + Clip(reason, 200)
	}
	return api.Errorf(api.CodeLeaseLost, "run %s has ended (%s); stop working on it", run, endReason)
}

// Renew extends the leases of a member's live runs: those named, or all for nil.
// It passes over a locked run, which is being renewed or ended anyway.
const Renew = "update runs set " + renewal + ` where id in (
	select id from runs where member = $1 and ($2::text[] is null or id = any($2))
	and ended_at is null and lease_expires_at is not null for update skip locked)`

// renewAll serves MCP clients, which send no heartbeats.
func (c *Call) renewAll(ctx context.Context) error {
	_, err := c.Pipeline.DB.Exec(ctx, Renew, c.Actor.Name, nil)
	return err
}
