package call

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// errStale undoes a call that began under an outdated roster.
var errStale = errors.New("members or projects have changed")

// admission is what the database says of a call before its handler may run. It takes one round trip.
type admission struct {
	rosterVersion string
	position      api.Position
	now           time.Time
	earlier       *replay
	run           *namedRun
}

type queue interface {
	Queue(sql string, args ...any) *pgx.QueuedQuery
}

// ask queues the questions. Their callbacks only take the answers down, since
// pgx takes a callback's error for a failed statement and prepares everything again.
func (a *admission) ask(q queue, c *Call, mode store.Mode) {
	q.Queue("select version, seq, epoch, clock_timestamp() from roster, log_head").QueryRow(func(row pgx.Row) error {
		return row.Scan(&a.rosterVersion, &a.position.Head, &a.position.Epoch, &a.now)
	})
	if key := c.Envelope.IdempotencyKey; key != "" {
		q.Queue(earlierSQL, c.principal, key, c.Pipeline.Now().Add(-keyLifetime)).Query(func(rows pgx.Rows) error {
			if !rows.Next() {
				return nil
			}
			a.earlier = &replay{}
			return rows.Scan(&a.earlier.inputHash, &a.earlier.result)
		})
	}
	if c.fenced() {
		q.Queue(fenceSQL(mode), c.Envelope.Run).Query(func(rows pgx.Rows) error {
			if !rows.Next() {
				return nil
			}
			a.run = &namedRun{}
			return a.run.scan(rows)
		})
	}
}

// judge puts a changed roster before a recorded result, and that before a lost lease.
func (a *admission) judge(c *Call) error {
	c.checked = true
	switch {
	case a.rosterVersion != c.Roster.Version:
		return errStale
	case a.earlier != nil:
		return a.earlier
	case c.fenced():
		return a.run.check(c)
	}
	return nil
}

func (a *admission) fence() *Fence {
	if a.run == nil {
		return nil
	}
	return &a.run.Fence
}

// admit asks outside any transaction, for a handler that acts before it opens one. Each of its transactions asks again.
func (c *Call) admit(ctx context.Context) error {
	var checks admission
	var batch pgx.Batch
	checks.ask(&batch, c, store.Snapshot)
	if err := c.Pipeline.DB.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	return checks.judge(c)
}
