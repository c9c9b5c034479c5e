package review

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

func review(ctx context.Context, tx *call.Tx, in api.TaskReviewInput) (api.Task, error) {
	set := task.Open(tx)
	t, err := set.Lock(ctx, in.Task)
	if err != nil {
		return api.Task{}, err
	}
	if err := authority.MayReviewWith(tx.Actor, tx.Run, t.Key); err != nil {
		return api.Task{}, err
	}
	if !tx.Actor.Human() {
		if _, err := run.Complete(ctx, tx); err != nil {
			return api.Task{}, err
		}
	}
	if err := Verdict(ctx, set, t, in, ""); err != nil {
		return api.Task{}, err
	}
	return SaveAndShow(ctx, set, t)
}

// Verdict records the actor's verdict. source names the forge that it was given in, if any. A refusal comes before any change.
func Verdict(ctx context.Context, set *task.Set, t *task.Task, in api.TaskReviewInput, source string) error {
	tx := set.Tx
	member := tx.Roster.Members[tx.Actor.Name].Member
	past, err := reviewdb.New(tx).ReviewerPast(ctx, t.Key, member.Name, t.Revision)
	if err != nil {
		return err
	}
	if err := MayJudge(tx, t, in.Verdict, in.Revision, past.Authors); err != nil {
		return err
	}
	if set.Touch(t); in.Verdict == api.Approve && in.Comment == "" && len(in.Lines) == 0 && past.Approved {
		return nil
	}
	return give(ctx, set, t, api.Review{Member: member.Name, Verdict: in.Verdict, Comment: in.Comment, Lines: in.Lines}, source)
}

// MayJudge refuses the actor's verdict on a revision of a task that authors have worked on.
func MayJudge(tx *call.Tx, t *task.Task, verdict api.Verdict, revision string, authors []string) error {
	switch err := authority.MayJudge(tx.Roster.Members[tx.Actor.Name].Member, verdict, t.Project, t.Key, authors); {
	case err != nil:
		return err
	case t.Status() != api.StatusInReview:
		return words.Refuse(api.CodeConflict, "review.not_in_review", "task", t.Key, "status", words.Status(t.Status()))
	case revision != t.Revision:
		return words.Refuse(api.CodeConflict, "review.stale", "task", t.Key, "revision", t.Revision)
	case t.MR.Unread():
		return words.Refuse(api.CodeConflict, "review.unread", "task", t.Key)
	}
	return t.Changeable()
}

// Authors names, for those of the tasks that are in review, the members who have worked on each.
func Authors(ctx context.Context, tx *call.Tx, tasks []*task.Task) (map[string][]string, error) {
	inReview := slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return t.Status() != api.StatusInReview })
	rows, err := reviewdb.New(tx).AuthorsList(ctx, task.Keys(inReview))
	authors := map[string][]string{}
	for _, row := range rows {
		authors[row.Task] = append(authors[row.Task], row.Member)
	}
	return authors, err
}

// Return rejects a revision as the tracker. conflicts are the files in which the author must merge the base branch.
func Return(ctx context.Context, set *task.Set, t *task.Task, comment words.Phrase, conflicts []string) error {
	t.MR.Conflicts = conflicts
	rejection := api.Review{Verdict: api.Reject, Comment: comment.String(), Wording: comment.Wording()}
	return set.Tx.As(call.Tracker, func() error { return give(ctx, set, t, rejection, "") })
}

// ReturnConflict returns a revision that does not merge into tip, which is its base branch's. A feature gets a subtask for that instead.
func ReturnConflict(ctx context.Context, set *task.Set, t *task.Task, conflict *forge.Conflict, tip string) error {
	if set.IsFeature(t) && !t.HoldsPlan() {
		if resolving, err := resolve(ctx, set, t, conflict, tip); err != nil || resolving {
			return err
		}
	}
	if len(conflict.Files) == 0 {
		return Return(ctx, set, t, words.New("returned.conflict", "branch", t.MR.BaseBranch), nil)
	}
	files := call.Clip(strings.Join(conflict.Files, "\n- "), maxQuotedOutput)
	return Return(ctx, set, t, words.New("returned.conflict_in", "branch", t.MR.BaseBranch, "files", files), conflict.Files)
}

// conflictOpening is how those wordings begin in English, whichever version stored them.
const conflictOpening = "The change conflicts with "

// ConflictIn recognises the comment of ReturnConflict, and lists its files.
func ConflictIn(comment string) (files string, found bool) {
	return strings.Join(strings.Split(comment, "\n- ")[1:], ", "), strings.HasPrefix(comment, conflictOpening)
}

func give(ctx context.Context, set *task.Set, t *task.Task, v api.Review, source string) error {
	tx := set.Tx
	// A rejection withdraws the wanted runs, which a take may be claiming.
	if v.Verdict == api.Reject {
		if err := tx.NeedExclusive(); err != nil {
			return err
		}
	}
	if err := tell(ctx, set, t, &v, source); err != nil || v.Verdict == api.Approve {
		return err
	}
	if err := set.StopRuns(ctx, words.New("reason.rejected"), t); err != nil {
		return err
	}
	t.MR.QueuedAt, t.MR.Merging, t.BackoffUntil = nil, false, nil
	set.Reserve(t)
	set.CountRejection(t)
	return set.Step(t, task.Reject)
}

// tell stores a verdict on the task's latest revision, and puts it in the log.
func tell(ctx context.Context, set *task.Set, t *task.Task, v *api.Review, source string) error {
	tx := set.Tx
	v.Revision, v.Head, v.At, v.Lines = t.Revision, head(t), tx.Now(), append([]api.LineComment{}, v.Lines...)
	err := reviewdb.New(tx.Later()).ReviewInsert(ctx, reviewdb.ReviewInsertParams{
		Task: t.Key, Member: v.Member, Human: tx.Actor.Human(), Verdict: v.Verdict, Revision: v.Revision, Head: v.Head,
		Comment: v.Comment, Wording: v.Wording, Lines: v.Lines, Source: source, At: v.At,
	})
	// The verdict comes first in the log, with the task as its consequences leave it.
	event := api.Event{Type: api.EventTaskReviewed, Project: t.Project, Task: t.Key, Data: api.EventData{Review: v, Task: set.Afterwards(t)}}
	if t.MR.Open() {
		if event.Type, event.Data.MR = api.EventMRApproved, t.MR.Shown(); v.Verdict == api.Reject {
			event.Type = api.EventMRRejected
		}
	}
	tx.Emit(event)
	return err
}
