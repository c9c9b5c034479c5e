package task

import (
	"context"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

const (
	maxBackoff         = 30 * time.Minute
	maxEarlierBranches = 20
	maxReason          = 4000
)

// Ending says how a run ends.
type Ending struct {
	How    api.EndReason
	Reason string
	Cause  api.Cause
}

// counts reports an end that is held against the work: not one that a person, a pause, a budget or an outage caused.
func (e Ending) counts() bool {
	return e.Cause == "" && (e.How == api.EndFailed || e.How == api.EndReleased || e.How == api.EndExpired)
}

func (r *Rules) release(ctx context.Context, tx *call.Tx, in api.TaskReleaseInput) (api.Task, error) {
	if tx.Run.Kind == api.RunReply {
		return api.Task{}, api.Errorf(api.CodeConflict, "a reply run holds no task; end it with run.end")
	}
	if _, err := r.EndRun(ctx, tx, in.Run, Ending{How: api.EndReleased, Reason: in.Reason}); err != nil {
		return api.Task{}, err
	}
	t, err := Find(ctx, tx, tx.Run.Task)
	if err != nil {
		return api.Task{}, err
	}
	return r.saveAndShow(ctx, tx, t)
}

func (r *Rules) endOwn(ctx context.Context, tx *call.Tx, in api.RunEndInput) (api.Run, error) {
	if in.EndReason == api.EndCompleted && tx.Run.Kind != api.RunReply {
		return api.Run{}, api.Errorf(api.CodeConflict, "a %s run completes through task.submit, task.review or check.report", tx.Run.Kind)
	}
	run, err := r.EndRun(ctx, tx, in.Run, Ending{How: in.EndReason, Reason: in.Reason, Cause: in.Cause})
	return ShowRun(run), err
}

func (r *Rules) stop(ctx context.Context, tx *call.Tx, in api.RunStopInput) (api.Run, error) {
	run, err := FindLiveRun(ctx, tx, in.Run)
	if err != nil {
		return api.Run{}, err
	}
	reason := "stopped by " + tx.Actor.Name
	if in.Reason != "" {
		reason += ": " + in.Reason
	}
	run, err = r.EndRun(ctx, tx, run.ID, Ending{How: api.EndStopped, Reason: reason})
	return ShowRun(run), err
}

// EndRun ends a run, if it is live, and gives its task back.
func (r *Rules) EndRun(ctx context.Context, tx *call.Tx, id string, end Ending) (Run, error) {
	run, t, err := r.endRun(ctx, tx, id, end)
	if err != nil || t == nil {
		return run, err
	}
	return run, r.Save(ctx, tx, t)
}

// Complete ends the run that a write names. The caller saves its task.
func (r *Rules) Complete(ctx context.Context, tx *call.Tx) (Run, error) {
	run, _, err := r.endRun(ctx, tx, tx.Run.ID, Ending{How: api.EndCompleted})
	return run, err
}

// StopRuns stops the task's work, review and check runs. The caller saves it.
func (r *Rules) StopRuns(ctx context.Context, tx *call.Tx, t *Task, reason string) error {
	runs, err := LiveRuns(ctx, tx, t.Key)
	for _, run := range runs {
		if err == nil && run.Kind != api.RunReply {
			_, _, err = r.endRun(ctx, tx, run.ID, Ending{How: api.EndStopped, Reason: reason})
		}
	}
	return err
}

// endRun returns the task that it changed, if any, unsaved.
func (r *Rules) endRun(ctx context.Context, tx *call.Tx, id string, end Ending) (Run, *Task, error) {
	run, err := taskdb.New(tx).RunEnd(ctx, taskdb.RunEndParams{ID: id, EndReason: end.How, Reason: call.Clip(end.Reason, maxReason), Cause: end.Cause})
	if store.Missing(err) {
		return run, nil, nil
	} else if err != nil {
		return run, nil, err
	}
	emitRun(tx, api.EventRunEnded, run)
	if err := noteHealth(ctx, tx, run); err != nil || run.Kind == api.RunReply {
		return run, nil, err
	}
	found, err := LoadAll(ctx, tx, []string{run.Task})
	if err != nil {
		return run, nil, err
	}
	t := found[0]
	if run.Kind == api.RunWork {
		giveBack(tx, t, run, end)
	} else if end.counts() && run.Revision == t.Revision {
		t.CountFruitless(tx, Purpose(run), end.How == api.EndFailed)
	}
	return run, t, nil
}

// giveBack restores the status that the task had before the take.
func giveBack(tx *call.Tx, t *Task, run Run, end Ending) {
	t.Status, t.Holder = run.StatusBefore, ""
	if run.Git != nil && end.How != api.EndCompleted {
		earlier := append([]string{run.Git.Branch}, t.EarlierBranches...)
		t.EarlierBranches = earlier[:min(len(earlier), maxEarlierBranches)]
	}
	if end.counts() && tx.Roster.Members[run.Member].Kind == api.KindAgent {
		t.Attempts++
		if end.How == api.EndFailed {
			t.BackoffUntil = Backoff(tx, t.Attempts)
		}
	}
	if end.How == api.EndExpired {
		t.Lapsed = true
		t.Reserve(tx)
	}
}

// Purpose names what a review or check run is for, as it stands in a task's Wants.
func Purpose(run Run) string {
	if run.Kind == api.RunCheck {
		return WantCheck + run.CheckName
	}
	return WantReview
}

// CountFruitless records a review or check run that gave no verdict.
func (t *Task) CountFruitless(tx *call.Tx, purpose string, backOff bool) {
	progress := *t.Progress
	progress.Fruitless = map[string]int{}
	maps.Copy(progress.Fruitless, t.Progress.Fruitless)
	progress.Fruitless[purpose]++
	if t.Progress = &progress; backOff {
		t.BackoffUntil = Backoff(tx, progress.Fruitless[purpose])
	}
}

// Backoff is when to try again after the nth failure.
func Backoff(tx *call.Tx, n int) *time.Time {
	base := tx.Pipeline.Settings.RetryBackoff
	return new(tx.Now().Add(max(base, min(maxBackoff, base<<min(n-1, 10)))))
}

// stopWhere stops the live runs for which reason returns a text.
func (r *Rules) stopWhere(ctx context.Context, tx *call.Tx, reason func(Run) string) error {
	runs, err := taskdb.New(tx).RunListLive(ctx)
	if err != nil {
		return err
	}
	for _, run := range slices.DeleteFunc(runs, func(run Run) bool { return reason(run) == "" }) {
		if _, err := r.EndRun(ctx, tx, run.ID, Ending{How: api.EndStopped, Reason: reason(run)}); err != nil {
			return err
		}
	}
	return nil
}
