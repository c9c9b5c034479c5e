package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// errCommits undoes a submission that names commits, which are inspected outside any transaction.
var errCommits = errors.New("the commits have yet to be inspected")

func submitWords(ctx context.Context, tx *call.Tx, in api.TaskSubmitInput) (api.Task, error) {
	switch {
	case tx.Run.Kind != api.RunWork:
		return api.Task{}, words.Refuse(api.CodeConflict, "review.wrong_run", "kind", words.RunKind(tx.Run.Kind))
	case in.Branch != "" || in.Head != "":
		return api.Task{}, errCommits
	}
	return submit(ctx, tx, in, nil)
}

type submitter struct{ forges *repository.Forges }

func (s submitter) submitCommits(ctx context.Context, c *call.Call, in api.TaskSubmitInput, cause error) (api.Task, error) {
	if !errors.Is(cause, errCommits) {
		return api.Task{}, cause
	}
	change, err := s.inspect(ctx, c, in)
	if err != nil {
		return api.Task{}, err
	}
	return call.Commit(ctx, c, call.Shared, func(tx *call.Tx) (api.Task, error) { return submit(ctx, tx, in, &change) })
}

func submit(ctx context.Context, tx *call.Tx, in api.TaskSubmitInput, change *repository.Change) (api.Task, error) {
	work, err := run.Complete(ctx, tx)
	if err != nil {
		return api.Task{}, err
	}
	set := task.Open(tx)
	t, err := set.Lock(ctx, tx.Run.Task)
	if err != nil {
		return api.Task{}, err
	}
	note, err := describe(ctx, tx, t, in, change)
	if err != nil {
		return api.Task{}, err
	}
	t.Outcome = strings.TrimSpace(in.Outcome)
	if err := attach(ctx, tx, t, in.Attachments); err != nil {
		return api.Task{}, err
	}
	// An agent's branch belongs to its one run, so nobody comes back to it.
	if change != nil && !change.Empty {
		if t.MR.SubmittedBranch = ""; tx.Actor.Human() {
			t.MR.SubmittedBranch = change.Branch
		}
	}
	resubmitted := t.Revision != ""
	if err := Propose(ctx, set, t, change); err != nil {
		return api.Task{}, err
	}
	if err := cmp.Or(addRound(ctx, tx, t, note), noteVerified(ctx, tx, t, in.Verified, resubmitted)); err != nil {
		return api.Task{}, err
	}
	if work.StatusBefore == api.StatusRejected && t.Status() == api.StatusTodo {
		set.Reshape(t.Key) // a split needs no approval, so it is no answer to a rejection
	}
	return SaveAndShow(ctx, set, t)
}

func (s submitter) inspect(ctx context.Context, c *call.Call, in api.TaskSubmitInput) (none repository.Change, err error) {
	var work run.Run
	var target string
	err = c.Read(ctx, func(tx *call.Tx) (err error) {
		if work, err = run.Find(ctx, tx, in.Run); err != nil || tx.Roster.Projects[work.Project].Repo == nil {
			return err
		}
		set := task.Open(tx)
		tasks, err := set.Load(ctx, []string{work.Task})
		for _, t := range tasks {
			target = set.Target(t)
		}
		return err
	})
	if err != nil {
		return none, err
	}
	repo := c.Roster.Projects[work.Project].Repo
	if repo == nil {
		return none, words.Invalid("branch", "review.no_repository", "project", work.Project)
	}
	branch := strings.TrimPrefix(cmp.Or(in.Branch, cmp.Or(work.Git, &api.RunGit{}).Branch), "refs/heads/")
	if branch == repo.BaseBranch || branch == target {
		return none, words.Invalid("branch", "review.base_branch", "branch", branch)
	}
	return s.forges.Inspect(ctx, *repo, target, branch, in.Head)
}

// attach fixes the files that the new revision covers.
func attach(ctx context.Context, tx *call.Tx, t *task.Task, ids []string) error {
	named, err := task.FindFiles(ctx, tx, "attachments", t.Project, ids)
	if err != nil {
		return err
	}
	drafts, err := file.Drafts(ctx, tx, t, named)
	if err != nil {
		return err
	}
	return task.SetFiles(ctx, tx, t, task.Submitted, slices.Concat(ids, drafts))
}

// Propose puts a new revision in review. It also serves a push or a pull request made
// by hand, and stops whatever run was on the task. A nil change keeps the commits of an open merge request.
func Propose(ctx context.Context, set *task.Set, t *task.Task, change *repository.Change) error {
	if err := set.StopRuns(ctx, words.New("reason.new_revision"), t); err != nil {
		return err
	}
	if set.IsFeature(t) && t.MR.Source != "" && t.MR.State != api.MRMerged && (change == nil || change.Empty) {
		// What its parts have merged is submitted, whatever else is.
		if change = nil; !t.MR.Open() {
			openMR(set, t, repository.Change{Branch: t.MR.Source, Base: t.MR.Base, Head: t.MR.Head, Onto: t.MR.Onto})
		}
	}
	switch {
	case change == nil:
	case change.Empty && (t.Resolves == "" || change.Base == change.Head): // a merge of the base counts even if it changes no file
		set.CloseMR(t)
		t.EarlierBranches = nil
	case change.Onto == "":
		openMR(set, t, *change) // should it turn out unusable, the next run still finds the earlier runs' branches
	default:
		openMR(set, t, *change)
		t.EarlierBranches = nil
	}
	if t.MR.Conflicts, t.MR.CI = nil, (mr.CI{}); !t.MR.Open() {
		t.MR.Source = ""
	}
	t.Draft, t.ReservedUntil, t.BackoffUntil, t.Lapsed = false, nil, nil, false
	if err := cmp.Or(set.Step(t, task.Submit), revise(ctx, set.Tx, t)); err != nil {
		return err
	}
	switch free, err := needsNoApproval(ctx, set, t); {
	case err != nil:
		return err
	case free:
		return set.Accept(ctx, t)
	case change != nil && change.Conflict != nil:
		return ReturnConflict(ctx, set, t, change.Conflict, change.Tip)
	}
	return nil
}

// needsNoApproval reports an ordinary task that only splits, or an advice step that gives only words.
// Advice is exempt from what it inherits, but not from the approvals that a person asked of that very step.
func needsNoApproval(ctx context.Context, set *task.Set, t *task.Task) (bool, error) {
	// Whatever comes with the split of a feature stays in the feature, and is judged with the whole.
	if set.IsFeature(t) && !t.HoldsPlan() && !t.Advice {
		return set.HasDrafts(ctx, t)
	}
	if t.Gated || t.MR.Open() || (t.Advice && t.Override.AsksApproval()) {
		return false, nil
	}
	if split, err := set.HasDrafts(ctx, t); err != nil || split == t.Advice {
		return false, err
	}
	files, err := task.Files(ctx, set.Tx, t, task.Submitted)
	return !slices.ContainsFunc(files, func(f api.File) bool { return f.Draft }), err
}

func openMR(set *task.Set, t *task.Task, change repository.Change) {
	event := api.EventMRUpdated
	if !t.MR.Open() {
		event, t.MR.TaskID, t.MR.Project = api.EventMRCreated, t.ID, t.Project
		t.MR.MR, t.MR.Stalled = api.MR{Task: t.Key, Branch: mr.Branch(t.Key), State: api.MROpen, SubmittedBranch: t.MR.SubmittedBranch}, false
	}
	if change.Own {
		t.MR.Branch = change.Branch
	}
	t.MR.BaseBranch, t.MR.Base, t.MR.Head = set.Target(t), change.Base, change.Head
	t.MR.Source, t.MR.Onto = change.Branch, change.Onto
	set.AnnounceMR(t, event)
}
