package review

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// describe sets the task's result from a submission, and returns the note of its round. An author who
// gives only one text for a rework, as the first release's runner does, has written about that round.
func describe(ctx context.Context, tx *call.Tx, t *task.Task, in api.TaskSubmitInput, change *repository.Change) (note string, err error) {
	if strings.TrimSpace(in.Note) != "" {
		if strings.TrimSpace(in.Result) != "" {
			t.Result = in.Result
		}
		return in.Note, nil
	}
	if in.Result == t.Result {
		return "", nil
	}
	if rework, err := reworks(ctx, tx, t, change); err != nil || rework {
		return in.Result, err
	}
	t.Result = in.Result
	return "", nil
}

// reworks reports a submission that builds on commits or files which were sent back. Where the words are the work, as in an answer or a plan, new ones replace them.
func reworks(ctx context.Context, tx *call.Tx, t *task.Task, change *repository.Change) (bool, error) {
	if t.Revision == "" || strings.TrimSpace(t.Result) == "" || (t.Gated && !t.PlanApproved) || t.Command != nil || (change != nil && change.Empty) {
		return false, nil
	}
	rejected, err := reviewdb.New(tx).RevisionRejected(ctx, t.Revision)
	if err != nil || !rejected || (t.MR.Source != "" && t.MR.State != api.MRMerged) {
		return rejected, err
	}
	files, err := task.Files(ctx, tx, t, task.Submitted)
	return len(files) > 0, err
}

func addRound(ctx context.Context, tx *call.Tx, t *task.Task, note string) error {
	if strings.TrimSpace(note) == "" {
		return nil
	}
	return reviewdb.New(tx.Later()).RoundInsert(ctx, reviewdb.RoundInsertParams{Task: t.Key, Revision: t.Revision, Member: tx.Actor.Name, Note: note, At: tx.Now()})
}

// roundsOf lists a task's rounds before an id, newest first.
func roundsOf(ctx context.Context, tx *call.Tx, t *task.Task, before int64, bytes int) (call.Part[api.Round], error) {
	part := call.Part[api.Round]{Last: before}
	rows, err := tx.Query(ctx, "select id, member, revision, note, at from rounds where task = $1 and id < $2 order by id desc", t.Key, before)
	if err != nil {
		return part, err
	}
	var ids []int64
	rounds, cut, err := store.CollectPage(rows, bytes, func(row pgx.Row) (r api.Round, err error) {
		ids = append(ids, 0)
		err = row.Scan(&ids[len(ids)-1], &r.Member, &r.Revision, &r.Note, &r.At)
		return r, err
	})
	part.Add(rounds, cut, bytes, func(i int) int64 { return ids[i] })
	return part, err
}
