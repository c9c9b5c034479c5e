package review

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/outside"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// rest says where each list of a task's detail goes on.
type rest struct {
	Revision string
	// Checks and Submitted count what was shown of the revision's.
	Checks, Submitted int64
	// Children go on after an id, and Reviews and Rounds before one.
	Children, Reviews, Rounds int64
}

type detailer struct{ attendance *task.Attendance }

func (d detailer) get(ctx context.Context, tx *call.Tx, in api.TaskInput) (detail api.TaskDetail, err error) {
	set := task.Open(tx)
	t, err := set.Find(ctx, in.Task)
	if err != nil {
		return detail, err
	}
	from, err := call.After[rest](tx, api.Page{Cursor: in.Cursor})
	if err != nil {
		return detail, err
	}
	if from = cmp.Or(from, &rest{Revision: t.Revision, Reviews: math.MaxInt64, Rounds: math.MaxInt64}); from.Revision != t.Revision {
		return detail, words.Refuse(api.CodeConflict, "review.cursor_stale", "task", t.Key)
	}
	detail.Task, detail.EffectivePolicy, detail.PartOf = set.Show(t), set.Policy(t), featureKey(set, t)
	if detail.Attachments, err = task.Files(ctx, tx, t, task.Attachment); err != nil {
		return detail, err
	}
	if detail.OwnCostUSD, detail.CostUSD, err = run.Cost(ctx, tx, t.Key); err != nil {
		return detail, err
	}
	if t.CreatedBy == "" { // no member stands for a task from outside
		if detail.Outside, err = outside.Source(ctx, tx, t.Key); err != nil {
			return detail, err
		}
	}
	if in.Cursor == "" {
		if detail.Criteria, err = criteriaOf(ctx, tx, t); err != nil {
			return detail, err
		}
		if detail.EarlierParts, _, err = earlierParts(ctx, set, t); err != nil {
			return detail, err
		}
	}
	if err := addLists(ctx, set, t, *from, &detail); err != nil {
		return detail, err
	}
	shown := []*api.Task{&detail.Task}
	for i := range detail.Children {
		shown = append(shown, &detail.Children[i])
	}
	err = d.attendance.Explain(ctx, tx, shown)
	return detail, err
}

// addLists shares out one page's bytes. Each list leaves some to those after it, so a client
// that asks only once still gets some of each, and with them the newest reviews.
func addLists(ctx context.Context, set *task.Set, t *task.Task, from rest, detail *api.TaskDetail) error {
	room := store.PageBytes
	checks, err := checksOf(ctx, set.Tx, t, from.Checks, room/2)
	if err != nil {
		return err
	}
	room -= checks.Bytes
	submitted, err := submittedOf(ctx, set.Tx, t, from.Submitted, room/2)
	if err != nil {
		return err
	}
	room -= submitted.Bytes
	rounds, err := roundsOf(ctx, set.Tx, t, from.Rounds, room/4)
	if err != nil {
		return err
	}
	room -= rounds.Bytes
	slices.Reverse(rounds.Items)
	detail.Rounds = rounds.Items
	children, err := set.Children(ctx, t, from.Children, room*7/8)
	if err != nil {
		return err
	}
	reviews, err := reviewsOf(ctx, set.Tx, t, from.Reviews, max(0, room-children.Bytes))
	if err != nil {
		return err
	}
	slices.Reverse(reviews.Items)
	detail.Checks, detail.Submitted, detail.Children, detail.Reviews = checks.Items, submitted.Items, children.Items, reviews.Items
	if checks.More || submitted.More || children.More || reviews.More || rounds.More {
		detail.NextCursor, err = call.Cursor(set.Tx, rest{t.Revision, checks.Last, submitted.Last, children.Last, reviews.Last, rounds.Last})
	}
	return err
}

// reviewsOf lists the verdicts on all of a task's revisions before an id, newest first.
func reviewsOf(ctx context.Context, tx *call.Tx, t *task.Task, before int64, bytes int) (call.Part[api.Review], error) {
	part := call.Part[api.Review]{Items: []api.Review{}, Last: before}
	rows, err := tx.Query(ctx, `select id, member, verdict, revision, head, comment, wording, lines, at
		from reviews where task = $1 and id < $2 order by id desc`, t.Key, before)
	if err != nil {
		return part, err
	}
	var ids []int64
	reviews, cut, err := store.CollectPage(rows, bytes, func(row pgx.Row) (r api.Review, err error) {
		ids = append(ids, 0)
		err = row.Scan(&ids[len(ids)-1], &r.Member, &r.Verdict, &r.Revision, &r.Head, &r.Comment, &r.Wording, &r.Lines, &r.At)
		return r, err
	})
	part.Add(reviews, cut, bytes, func(i int) int64 { return ids[i] })
	return part, err
}

// checksOf lists the latest result of each check on the task's latest revision, but for the first so many.
// A job of CI is there only while its failure stands.
func checksOf(ctx context.Context, tx *call.Tx, t *task.Task, shown int64, bytes int) (call.Part[api.Check], error) {
	part := call.Part[api.Check]{Items: []api.Check{}, Last: max(0, shown)}
	rows, err := tx.Query(ctx, `select distinct on (name) name, state, head, output, evidence, job, url
		from checks where revision = $1 and not (retried and job <> '') order by name, id desc offset $2`, t.Revision, part.Last)
	if err != nil {
		return part, err
	}
	checks, cut, err := store.CollectPage(rows, bytes, func(row pgx.Row) (c api.Check, err error) {
		err = row.Scan(&c.Name, &c.State, &c.Head, &c.Output, &c.Evidence, &c.Job, &c.URL)
		return c, err
	})
	part.Add(checks, cut, bytes, func(i int) int64 { return part.Last + int64(i) + 1 })
	return part, err
}

// submittedOf lists the files that the task's latest revision covers, but for the first so many.
func submittedOf(ctx context.Context, tx *call.Tx, t *task.Task, shown int64, bytes int) (call.Part[api.File], error) {
	files, err := task.Files(ctx, tx, t, task.Submitted)
	part := call.Part[api.File]{Items: []api.File{}, Last: min(max(0, shown), int64(len(files)))}
	part.Add(files[part.Last:], false, bytes, func(i int) int64 { return part.Last + int64(i) + 1 })
	return part, err
}
