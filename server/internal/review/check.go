package review

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

const (
	maxCheckOutput = 64 << 10
	// maxQuotedOutput bounds what a rejection, and so an event, repeats of it.
	maxQuotedOutput = 8 << 10
)

func report(ctx context.Context, tx *call.Tx, in api.CheckReportInput) (check api.Check, err error) {
	if err := authority.MayReportCheck(tx.Actor, tx.Run); err != nil {
		return check, err
	}
	// A new revision or head stops the check runs, so a live one is on the present ones.
	r, err := run.Complete(ctx, tx)
	if err != nil {
		return check, err
	}
	set := task.Open(tx)
	t, err := set.Lock(ctx, r.Task)
	if err != nil {
		return check, err
	}
	check = api.Check{Name: r.Check, State: in.State, Head: head(t), Output: excerpt.Of(in.Output, maxCheckOutput)}
	if check.Evidence, err = task.FindFiles(ctx, tx, "evidence", t.Project, in.Evidence); err != nil {
		return check, err
	}
	err = reviewdb.New(tx.Later()).CheckInsert(ctx, reviewdb.CheckInsertParams{
		Task: t.Key, Name: check.Name, State: check.State, Revision: r.Revision, Head: check.Head,
		Output: check.Output, Evidence: check.Evidence, Member: tx.Actor.Name,
	})
	brief := check
	brief.Output = excerpt.Of(check.Output, maxQuotedOutput)
	tx.Emit(api.Event{Type: api.EventCheckReported, Project: t.Project, Task: t.Key, Data: api.EventData{Check: &brief}})
	switch {
	case err != nil:
	case in.State == api.CheckFail:
		output := strings.ReplaceAll(strings.TrimSpace(brief.Output), "\n", "\n    ")
		err = returnFailed(ctx, set, t, words.New("returned.check", "check", check.Name, "output", output))
	case in.State == api.CheckInconclusive:
		err = countFruitless(ctx, set, r, true)
	}
	if set.Touch(t); err != nil {
		return check, err
	}
	return check, Save(ctx, set)
}
