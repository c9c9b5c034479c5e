package task

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Run is a stored run.
type Run = taskdb.Run

// unconnectedLease is for clients that hold no socket, and so send no regular heartbeats.
const unconnectedLease = 30 * time.Minute

const insertRun = `
with run as (
    insert into runs (id, kind, project, task, member, origin, status_before, revision, check_name, git, lease_seconds,
        lease_expires_at, started_at)
    values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13))
insert into spending (day, member, project, runs, cost_usd) select $14::text, $5, $3, 1, 0 where $15
on conflict (day, member, project) do update set runs = spending.runs + 1`

// StartRun opens a run for the actor.
func StartRun(ctx context.Context, tx *call.Tx, run Run, leaseSeconds int) (Run, error) {
	run.ID = call.NewID("run")
	run, args := announceRun(tx, run, leaseSeconds)
	_, err := tx.Exec(ctx, insertRun, args...)
	return run, err
}

// startWork opens the work run of a task that was just taken. Its row goes out with the commit.
func startWork(tx *call.Tx, t *Task, before api.Status, leaseSeconds int) Run {
	run := Run{ID: call.NewID("run"), Kind: api.RunWork, Project: t.Project, Task: t.Key, Origin: t.Source(), StatusBefore: before}
	if run.Git = ReadOnlyGit(tx, t.Project); run.Git != nil {
		run.Git.Branch, run.Git.Earlier = "teamboard/runs/"+t.Key+"/"+run.ID, t.EarlierBranches
		if t.Progress != nil && t.Progress.Source != "" && t.MR != nil && t.MR.State != api.MRMerged {
			run.Git.Start, run.Git.Conflicts = t.Progress.Source, t.Progress.Conflicts
		}
	}
	run, args := announceRun(tx, run, leaseSeconds)
	tx.ExecAtCommit(insertRun, args...)
	return run
}

func announceRun(tx *call.Tx, run Run, leaseSeconds int) (_ Run, insertArgs []any) {
	lease := time.Duration(leaseSeconds) * time.Second
	if lease == 0 {
		if lease = unconnectedLease; tx.Transport == call.Socket {
			lease = tx.Pipeline.Settings.Lease
		}
	}
	agent := tx.Actor.Kind == api.KindAgent
	run.Member, run.StartedAt, run.LeaseSeconds = tx.Actor.Name, tx.Now(), lease.Seconds()
	if agent {
		run.LeaseExpiresAt = new(tx.Now().Add(lease))
	}
	emitRun(tx, api.EventRunStarted, run)
	return run, []any{
		run.ID, string(run.Kind), run.Project, run.Task, run.Member, run.Origin, string(run.StatusBefore), run.Revision, run.CheckName,
		run.Git, run.LeaseSeconds, run.LeaseExpiresAt, run.StartedAt, tx.Today(), agent,
	}
}

func emitRun(tx *call.Tx, event api.EventType, run Run) {
	tx.Emit(api.Event{Type: event, Project: run.Project, Task: run.Task, Data: api.EventData{Run: new(ShowRun(run))}})
}

// ReadOnlyGit points a run at the project's base branch, or returns nil without a repository.
func ReadOnlyGit(tx *call.Tx, key string) *api.RunGit {
	project := tx.Roster.Projects[key]
	if project == nil || project.Repo == nil {
		return nil
	}
	return &api.RunGit{URL: project.Repo.URL, Start: project.Repo.BaseBranch, BaseBranch: project.Repo.BaseBranch}
}

// NoteTakes records the kinds of run that an agent asks for, which tells
// whether anybody reviews. The call then starts again under the new roster.
func (r *Rules) NoteTakes(ctx context.Context, c *call.Call, kinds ...api.RunKind) error {
	var added []string
	for _, kind := range kinds {
		if !slices.Contains(c.Actor.Takes, kind) {
			added = append(added, string(kind))
		}
	}
	if len(added) == 0 || c.Actor.Kind != api.KindAgent {
		return nil
	}
	return r.pipeline.System(ctx, func(tx *call.Tx) error {
		if err := taskdb.New(tx).MemberAddTakes(ctx, added, c.Actor.Name); err != nil {
			return err
		}
		if err := tx.ReloadRoster(ctx); err != nil {
			return err
		}
		return r.saveStuck(ctx, tx)
	})
}
