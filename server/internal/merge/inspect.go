package merge

import (
	"context"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/review"
)

// Inspect checks a submitted branch against the repository. An empty head stands for the branch's tip.
func (r *Rules) Inspect(ctx context.Context, repo api.Repo, _, branch, head string) (change review.Change, err error) {
	remote, err := r.open(repo)
	if err != nil {
		return change, unreadable(err)
	}
	tips, err := remote.Fetch(ctx)
	switch {
	case err != nil:
		return change, unreadable(err)
	case tips[branch] == "":
		return change, api.Invalid("branch", "the repository has no branch %q; push it first", branch)
	case tips[repo.BaseBranch] == "":
		return change, api.Errorf(api.CodeConflict, "the base branch %s is gone from the repository; an owner must restore it or name another", repo.BaseBranch)
	case head == "":
		head = tips[branch]
	}
	onBranch := false
	if change.Head, err = remote.Resolve(ctx, head); err == nil {
		onBranch, err = contains(ctx, remote, tips[branch], change.Head)
	}
	if err != nil && !errors.Is(err, forge.ErrNoCommit) {
		return change, unreadable(err)
	}
	if !onBranch {
		return change, api.Invalid("head", "%q is not a commit on %s; push it first, and give its hash", head, branch)
	}
	if change.Base, err = remote.MergeBase(ctx, tips[repo.BaseBranch], change.Head); err != nil {
		return change, unreadable(err)
	}
	if change.Base == "" {
		return change, api.Invalid("head", "the commit has no history in common with %s; start from that branch", repo.BaseBranch)
	}
	differs, err := differ(ctx, remote, change.Base, change.Head)
	if err != nil {
		return change, unreadable(err)
	}
	change.Empty = !differs
	return change, nil
}

// differ reports whether two commits have different content.
func differ(ctx context.Context, remote forge.Repository, a, b string) (bool, error) {
	_, truncated, err := remote.Diff(ctx, a, b, 0)
	return truncated, err
}
