package run

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run/rundb"
	"uix.su/teamboard/server/internal/store"
)

// unconnectedLease is for clients that hold no socket, and so send no regular heartbeats.
const unconnectedLease = 30 * time.Minute

// NewID names a run, whose branch bears the name before it starts.
func NewID() string { return call.NewID("run") }

// Start opens r for the actor. An agent's run has a lease, and counts against its budgets.
func Start(ctx context.Context, tx *call.Tx, r Run, leaseSeconds int) (Run, error) {
	lease := time.Duration(leaseSeconds) * time.Second
	if lease == 0 {
		if lease = unconnectedLease; tx.Transport == call.Socket {
			lease = tx.Pipeline.Settings.Lease
		}
	}
	r.Member, r.State, r.StartedAt = tx.Actor.Name, api.RunLive, tx.Now()
	if tx.Actor.Kind == api.KindAgent {
		r.LeaseExpiresAt = new(tx.Now().Add(lease))
		if err := budget.CountRun(ctx, tx, r.Project); err != nil {
			return r, err
		}
	}
	emit(tx, api.EventRunStarted, r)
	return r, rundb.New(tx.Later()).RunInsert(ctx, rundb.RunInsertParams{
		ID: r.ID, Kind: string(r.Kind), Project: r.Project, Task: r.Task, Member: r.Member, Origin: r.Origin,
		StatusBefore: string(r.StatusBefore), Revision: r.Revision, CheckName: r.Check, Git: r.Git,
		LeaseSeconds: lease.Seconds(), LeaseExpiresAt: r.LeaseExpiresAt, StartedAt: r.StartedAt,
	})
}

// ReadOnlyGit points a run at the project's base branch, or returns nil without a repository.
func ReadOnlyGit(tx *call.Tx, key string) *api.RunGit {
	project := tx.Roster.Projects[key]
	if project == nil || project.Repo == nil {
		return nil
	}
	return &api.RunGit{URL: project.Repo.URL, Start: project.Repo.BaseBranch, BaseBranch: project.Repo.BaseBranch}
}

// Renew is the pipeline's call.Renewer. It passes over a locked run, which is being renewed or ended anyway.
func Renew(tx *store.Tx, now time.Time, member string, runs []string) {
	const update = `update runs set lease_expires_at = greatest(lease_expires_at, $1::timestamptz + lease_seconds * interval '1 second')
		where id = any(array(select id from runs where member = $2 and ended_at is null and lease_expires_at is not null`
	const lock = " for no key update skip locked))"
	if runs == nil {
		tx.Queue(update+lock, now, member)
	} else {
		tx.Queue(update+" and id = any($3)"+lock, now, member, runs)
	}
}

func (r *Run) renew(now time.Time) {
	if until := now.Add(time.Duration(r.leaseSeconds * float64(time.Second))); r.LeaseExpiresAt != nil && until.After(*r.LeaseExpiresAt) {
		r.LeaseExpiresAt = &until
	}
}

func heartbeat(ctx context.Context, tx *call.Tx, in api.RunHeartbeatInput) (api.Heartbeat, error) {
	ids := append([]string{}, in.Runs...)
	Renew(tx.Tx, tx.Now(), tx.Actor.Name, ids)
	live, err := rundb.New(tx).RunListKept(ctx, ids, tx.Actor.Name)
	return api.Heartbeat{Lost: slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(live, id) })}, err
}

// Pulse records that this server reaches the database, and reports the time and whether a
// lease, a wait or an Ask is past its time. After a gap in which no server did,
// no holder could send a heartbeat either, so every lease starts afresh.
func Pulse(ctx context.Context, p *call.Pipeline) (now time.Time, due bool, err error) {
	beat, err := rundb.New(p.DB).Pulse(ctx, p.ClockShift().Seconds())
	return beat.Now, beat.Due, err
}

// Expire ends a batch of the runs whose leases were not renewed. It ends none
// while the pulse has a gap, since the wait for the lock may itself have been an outage.
func Expire(ctx context.Context, tx *call.Tx) ([]Run, error) {
	ids, err := rundb.New(tx).RunLockExpired(ctx, tx.Now())
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return End(ctx, tx, Ending{How: api.EndExpired, Reason: words.New("reason.expired")}, ids...)
}
