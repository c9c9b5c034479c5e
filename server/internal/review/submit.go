package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
	"uix.su/teamboard/server/internal/task/state"
)

func (r *Rules) submit(ctx context.Context, c *call.Call, in api.TaskSubmitInput) (api.Task, error) {
	var run task.Run
	err := c.Read(ctx, func(tx *call.Tx) (err error) {
		if tx.Run.Kind != api.RunWork {
			return api.Errorf(api.CodeConflict, "only a work run submits, and this is a %s run", tx.Run.Kind)
		}
		run, err = task.FindRun(ctx, tx, in.Run)
		return err
	})
	if err != nil {
		return api.Task{}, err
	}
	change, err := r.inspect(ctx, c.Roster.Projects[run.Project].Repo, run, in)
	if err != nil {
		return api.Task{}, err
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Task, error) {
		t, err := task.Find(ctx, tx, run.Task)
		if err != nil {
			return api.Task{}, err
		}
		if _, err := r.tasks.Complete(ctx, tx); err != nil {
			return api.Task{}, err
		}
		t.Result, t.Outcome = in.Result, strings.TrimSpace(in.Outcome)
		if err := r.attach(ctx, tx, t, in.Attachments); err != nil {
			return api.Task{}, err
		}
		if err := r.Propose(ctx, tx, t, change); err != nil {
			return api.Task{}, err
		}
		err = tx.Settle(ctx)
		return task.Show(tx, t), err
	})
}

// inspect returns nil for a submission that names no commits.
func (r *Rules) inspect(ctx context.Context, repo *api.Repo, run task.Run, in api.TaskSubmitInput) (*Change, error) {
	if in.Branch == "" && in.Head == "" {
		return nil, nil
	}
	if repo == nil {
		return nil, api.Invalid("branch", "project %s has no repository; submit without branch and head", run.Project)
	}
	branch := strings.TrimPrefix(cmp.Or(in.Branch, cmp.Or(run.Git, &api.RunGit{}).Branch), "refs/heads/")
	if branch == repo.BaseBranch {
		return nil, api.Invalid("branch", "%s is the base branch; push to a branch of your own", branch)
	}
	change, err := r.Inspect(ctx, *repo, run.Task, branch, in.Head)
	change.Branch = branch
	return &change, err
}

// attach fixes the files that the new revision covers.
func (r *Rules) attach(ctx context.Context, tx *call.Tx, t *task.Task, ids []string) error {
	named, err := task.FindFiles(ctx, tx, "attachments", t.Project, ids)
	if err != nil {
		return err
	}
	if r.Documents != nil {
		drafts, err := r.Documents.Drafts(ctx, tx, t, named)
		if err != nil {
			return err
		}
		ids = append(slices.Clip(ids), drafts...)
	}
	return task.SetFiles(ctx, tx, t, task.Submitted, ids)
}

// Propose makes a new revision and saves the task. It also serves a push or a
// pull request made by hand, and stops whatever run was on the task. A nil
// change keeps the commits of an open merge request.
func (r *Rules) Propose(ctx context.Context, tx *call.Tx, t *task.Task, change *Change) error {
	if err := r.tasks.StopRuns(ctx, tx, t, "a new revision has arrived"); err != nil {
		return err
	}
	progress := state.Progress{}
	switch {
	case change == nil && t.HasOpenMR():
		progress.Source = t.Progress.Source
	case change == nil:
	case change.Empty:
		t.CloseMR(tx)
		t.EarlierBranches = []string{}
	default:
		progress.Source, t.EarlierBranches = change.Branch, []string{}
		putMR(tx, t, *change)
	}
	files, err := task.Files(ctx, tx, t, task.Submitted)
	if err != nil {
		return err
	}
	children, err := task.Children(ctx, tx, t)
	if err != nil {
		return err
	}
	split := slices.ContainsFunc(children, func(child api.Task) bool { return child.Draft })
	bare := !t.HasOpenMR() && !slices.ContainsFunc(files, func(f api.File) bool { return f.Draft })
	progress.WordsOnly = bare && !split
	t.Status, t.Revision, t.Progress = api.StatusInReview, call.NewID("rev"), &progress
	t.Draft, t.AcceptedAt, t.ReservedUntil, t.BackoffUntil, t.Lapsed = false, nil, nil, nil, false
	// An ordinary task splits with no approval, and an advice step gives words with none.
	if !t.Gated && bare && ((split && !t.Advice) || (!split && t.Advice)) {
		return r.tasks.Finish(ctx, tx, t)
	}
	return r.tasks.Save(ctx, tx, t)
}

// Branch is the task's own branch, which only the tracker moves.
func Branch(key string) string { return "teamboard/" + key }

func putMR(tx *call.Tx, t *task.Task, change Change) {
	event, mr := api.EventMRCreated, api.MR{Task: t.Key, Branch: Branch(t.Key), State: api.MROpen}
	if t.HasOpenMR() {
		event, mr = api.EventMRUpdated, *t.MR
	}
	if change.Own {
		mr.Branch = change.Branch
	}
	mr.BaseBranch, mr.Base, mr.Head = tx.Roster.Projects[t.Project].Repo.BaseBranch, change.Base, change.Head
	t.SetMR(tx, event, mr)
}

// revise voids the verdicts so far, after an edit of something that the revision covers.
func (r *Rules) revise(ctx context.Context, tx *call.Tx, t *task.Task) error {
	if err := t.Changeable(); err != nil {
		return err
	}
	if err := r.tasks.StopRuns(ctx, tx, t, "the revision has changed"); err != nil {
		return err
	}
	t.Revision, t.AcceptedAt = call.NewID("rev"), nil
	setProgress(t, func(p *state.Progress) { p.Fruitless, p.MergeWait = nil, "" })
	return nil
}

func setProgress(t *task.Task, change func(*state.Progress)) {
	progress := *t.Progress
	change(&progress)
	t.Progress = &progress
}
