package merge

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// accusation is what an Ask about a red base has said.
type accusation struct {
	Task   string `json:"task"`
	Jobs   string `json:"jobs"`
	Others string `json:"others"`
	// subject finds that Ask, if it is still open.
	subject string
}

func (a accusation) names(context string) bool {
	return strings.Contains(", "+a.Jobs+", ", ", "+contexts.Name(context)+", ")
}

// lookAtRevert tells people if the merge has reverted a blamed task, and the same jobs still fail.
// Nothing else would, since a failure that was there on the commit before blames nobody.
func (b *baseWatch) lookAtRevert(ctx context.Context, w *mergedb.BaseWatch, jobs []forge.Status) (told bool, err error) {
	asked, err := b.db.WatchRevertedAsk(ctx, w.Task)
	if store.Missing(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	said := accusation{subject: strings.TrimPrefix(asked.Cause, ask.BaseRed+" ")}
	if err := json.Unmarshal(asked.Args, &said); err != nil {
		return false, err
	}
	tip, err := b.jobs(ctx, b.trunk())
	if err != nil {
		return false, err
	}
	var red []string
	for _, job := range slices.Concat(jobs, tip) {
		own := stateOf(jobs, job.Context)
		// The tip answers for a job that a later push has overtaken.
		fails := own == forge.Failure || own == "" && stateOf(tip, job.Context) == forge.Failure
		if fails && said.names(job.Context) && !slices.Contains(red, job.Context) {
			red = append(red, job.Context)
		}
	}
	if len(red) == 0 {
		return false, nil
	}
	if mended, err := b.mendedSince(ctx, w.Commit, red); err != nil || mended {
		return false, err
	}
	return true, b.tellStillRed(ctx, w, said, red)
}

// tellStillRed offers to revert the next of the merges that CI gave no result for, if one is left.
func (b *baseWatch) tellStillRed(ctx context.Context, w *mergedb.BaseWatch, said accusation, red []string) error {
	defer b.watchdog.rest()()
	return b.pipeline.System(ctx, func(tx *call.Tx) error {
		if first, err := mergedb.New(tx).WatchSetRed(ctx, red, w.ID); err != nil || first == 0 {
			return err
		}
		set := task.Open(tx)
		values := []any{"branch", b.repo.BaseBranch, "reverted", said.Task, "jobs", listJobs(red)}
		q := ask.Question{Code: ask.BaseRed, Subject: w.Commit, Task: said.Task, Aside: true, Options: []string{ask.Seen},
			Says: words.New("notice.base_still_red", append(values, "task", said.Task)...)}
		others := strings.Fields(strings.ReplaceAll(said.Others, ",", ""))
		for i, key := range others {
			t, err := set.Find(ctx, key)
			if err != nil {
				return err
			}
			if t.RevertedBy == "" && review.MayRevert(set, t) == nil {
				q.Task, q.Options = key, []string{ask.Revert, ask.Seen}
				q.Says = words.New("notice.base_still_red_next",
					append(values, "task", key, "commit", shortCommit(t.MR.MergeCommit), "others", strings.Join(others[i+1:], ", "))...)
				break
			}
		}
		if err := ask.Withdraw(ctx, tx, w.Project, ask.BaseRed, said.subject); err != nil {
			return err
		}
		_, err := ask.Open(ctx, tx, w.Project, q)
		return err
	})
}
