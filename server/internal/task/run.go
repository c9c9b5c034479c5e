package task

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// FindRun loads a run that the actor sees.
func FindRun(ctx context.Context, tx *call.Tx, id string) (Run, error) {
	run, err := taskdb.New(tx).RunGet(ctx, id)
	return run, visible(tx, id, run, err)
}

func visible(tx *call.Tx, id string, run Run, err error) error {
	if store.Missing(err) || (err == nil && !tx.Actor.Sees(run.Project)) {
		return api.Errorf(api.CodeNotFound, "there is no run %.64q", id)
	}
	return err
}

// FindLiveRun is FindRun, but refuses a run that has ended.
func FindLiveRun(ctx context.Context, tx *call.Tx, id string) (Run, error) {
	run, err := FindRun(ctx, tx, id)
	if err == nil && run.EndedAt != nil {
		err = call.LeaseLost(run.ID, string(run.EndReason), run.Reason)
	}
	return run, err
}

// LiveRuns lists a task's live runs, oldest first.
func LiveRuns(ctx context.Context, tx *call.Tx, key string) ([]Run, error) {
	return taskdb.New(tx).RunListLiveOn(ctx, key)
}

func getRun(ctx context.Context, tx *call.Tx, in api.RunInput) (api.Run, error) {
	run, err := FindRun(ctx, tx, in.Run)
	return ShowRun(run), err
}

type runKey struct {
	At time.Time
	ID string
}

func listRuns(ctx context.Context, tx *call.Tx, in api.RunListInput) (page api.List[api.Run], err error) {
	var where store.Where
	where.Within(tx.Actor.Projects)
	where.Equal("member", strings.ToLower(in.Member))
	if in.Task != "" {
		t, err := Find(ctx, tx, in.Task)
		if err != nil {
			return page, err
		}
		where.Equal("task", t.Key)
	}
	switch in.State {
	case api.RunLive:
		where.And("ended_at is null")
	case api.RunEnded:
		where.And("ended_at is not null")
	}
	after, err := call.After[runKey](ctx, tx, in.Page)
	if err != nil {
		return page, err
	} else if after != nil {
		where.And("(started_at, id) < (?, ?)", after.At, after.ID)
	}
	rows, err := tx.Query(ctx, "select * from runs where "+where.String()+" order by started_at desc, id desc limit "+strconv.Itoa(in.Size()+1), where.Args...)
	if err != nil {
		return page, err
	}
	items, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (api.Run, error) {
		run, err := pgx.RowToStructByPos[Run](row)
		return ShowRun(run), err
	})
	if err != nil {
		return page, err
	}
	return call.List(ctx, tx, in.Page, items, func(i int) runKey { return runKey{items[i].StartedAt, items[i].ID} })
}

func heartbeat(ctx context.Context, c *call.Call, in api.RunHeartbeatInput) (api.Heartbeat, error) {
	ids := append([]string{}, in.Runs...)
	return call.Commit(ctx, c, call.Unlocked, func(tx *call.Tx) (api.Heartbeat, error) {
		live, err := taskdb.New(tx).RunListKept(ctx, ids, tx.Actor.Name)
		tx.ExecAtCommit(call.Renew, tx.Actor.Name, ids)
		return api.Heartbeat{Lost: slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(live, id) })}, err
	})
}
