package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/inert"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// revertBranches starts the names of the branches on which a task's merge is undone.
func revertBranches(key string) string { return repository.BranchPrefix + "reverts/" + key + "/" }

func (r *Queue) revert(ctx context.Context, c *call.Call, in api.TaskRevertInput) (api.Task, error) {
	finish, err := r.BeginRevert(ctx, c, in)
	if err != nil {
		return api.Task{}, err
	}
	return call.Commit(ctx, c, call.Exclusive, finish)
}

// BeginRevert pushes the commit that undoes a merge. finish, in the call's write, makes the task that takes it through review and the queue.
func (r *Queue) BeginRevert(ctx context.Context, c *call.Call, in api.TaskRevertInput) (finish func(*call.Tx) (api.Task, error), err error) {
	if in.Reason = strings.TrimSpace(in.Reason); in.Reason == "" {
		return nil, words.Invalid("reason", "input.blank")
	}
	var m request
	var repo api.Repo
	var target string
	err = c.Read(ctx, func(tx *call.Tx) (err error) {
		set := task.Open(tx)
		if m.Task, err = review.Revertible(ctx, set, in.Task); err != nil {
			return err
		}
		if !strings.HasPrefix(m.MR.MergeCommit, in.MergeCommit) {
			return words.Refuse(api.CodeConflict, "revert.changed", "task", m.Key)
		}
		if repo, err = repository.Of(tx.Roster, tx.Actor, m.Project); err == nil {
			target = set.Target(m.Task)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	change, err := r.undo(ctx, repo, target, &m, in.Reason)
	if _, refused := errors.AsType[*api.Error](err); refused {
		return nil, err
	} else if err != nil {
		return nil, repository.Unreadable(err)
	}
	return func(tx *call.Tx) (none api.Task, _ error) {
		set := task.Open(tx)
		t, err := review.Revertible(ctx, set, in.Task)
		if err != nil {
			return none, err
		}
		if t.MR.MR != m.MR.MR || tx.Roster.Projects[t.Project].Repo == nil || set.Target(t) != target {
			return none, words.Refuse(api.CodeConflict, "revert.changed", "task", t.Key)
		}
		if err := ask.Withdraw(ctx, tx, t.Project, ask.BaseRed, t.MR.MergeCommit); err != nil {
			return none, err
		}
		return review.Revert(ctx, set, t, in, change)
	}, nil
}

// undo pushes a branch that takes a merged change out of target. It returns nil if that takes an author.
func (r *Queue) undo(ctx context.Context, repo api.Repo, target string, m *request, reason string) (*repository.Change, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*fetchWait)
	defer cancel()
	remote, err := r.forges.Open(repo)
	if err != nil {
		return nil, err
	}
	tips, err := remote.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	tip := cmp.Or(tips[target], tips[repo.BaseBranch])
	landed, err := r.shown(ctx, remote, m)
	reverter, able := remote.(forge.Reverter)
	var head string
	if err == nil && able {
		head, err = reverter.Revert(ctx, landed.Onto, landed.Result, forge.Commit{
			Base: tip, At: r.pipeline.Now().Truncate(time.Second), Message: inert.Text(fmt.Sprintf("Revert %s\n\n%.2000s", title(m.Task), reason))})
	}
	if !able || errors.Is(err, forge.ErrNoCommit) || needsAuthor(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if differs, err := repository.Differ(ctx, remote, tip, head); err != nil {
		return nil, err
	} else if !differs {
		return nil, words.Refuse(api.CodeConflict, "revert.gone", "branch", target, "task", m.Key)
	}
	branch := fmt.Sprintf("%s%.10s", revertBranches(m.Key), head)
	if tips[branch] != head {
		if err := remote.Push(ctx, branch, tips[branch], head); err != nil {
			return nil, err
		}
	}
	return &repository.Change{Branch: branch, Base: tip, Head: head, Onto: tip, Tip: tip}, nil
}
