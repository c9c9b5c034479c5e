package review

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

const (
	maxCheckOutput = 64 << 10
	// maxQuotedOutput bounds what a rejection, and so an event, repeats of it.
	maxQuotedOutput = 8 << 10
)

func (r *Rules) report(ctx context.Context, tx *call.Tx, in api.CheckReportInput) (api.Check, error) {
	if tx.Run.Kind != api.RunCheck || !tx.Actor.Runner || tx.Transport == call.MCP {
		return api.Check{}, api.Errorf(api.CodeForbidden, "only a runner reports a check, from a check run")
	}
	t, err := task.Find(ctx, tx, tx.Run.Task)
	if err != nil {
		return api.Check{}, err
	}
	evidence, err := task.FindFiles(ctx, tx, "evidence", t.Project, in.Evidence)
	if err != nil {
		return api.Check{}, err
	}
	// A new revision or head stops the check runs, so a live one is on the present ones.
	run, err := r.tasks.Complete(ctx, tx)
	if err != nil {
		return api.Check{}, err
	}
	row, err := reviewdb.New(tx).CheckInsert(ctx, reviewdb.CheckInsertParams{
		Task: t.Key, Name: run.CheckName, State: in.State, Revision: run.Revision, Head: head(t),
		Output: tail(in.Output, maxCheckOutput), Evidence: evidence, Member: tx.Actor.Name,
	})
	if err != nil {
		return api.Check{}, err
	}
	check := showCheck(row)
	brief := check
	brief.Output = tail(check.Output, maxQuotedOutput)
	tx.Emit(api.Event{Type: api.EventCheckReported, Project: t.Project, Task: t.Key, Data: api.EventData{Check: &brief}})
	switch in.State {
	case api.CheckFail:
		return check, r.Return(ctx, tx, t, "The check "+check.Name+" failed:\n\n    "+strings.ReplaceAll(strings.TrimSpace(brief.Output), "\n", "\n    "), nil)
	case api.CheckInconclusive:
		t.CountFruitless(tx, task.Purpose(run), true)
	}
	return check, r.tasks.Save(ctx, tx, t)
}

// tail keeps the end of an output, where a failure usually stands.
func tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
}
