package repository

import (
	"context"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
)

// Change is a range of commits.
type Change struct {
	// Branch holds Head. Base is where it left the base branch.
	Branch, Base, Head string
	// Empty says that the two commits have the same content.
	Empty bool
	// Own makes Branch the merge request's branch, as for a pull request opened by hand.
	Own bool
}

// Inspect checks a submitted branch against the repository. An empty head stands for the branch's tip.
func (r *Forges) Inspect(ctx context.Context, repo api.Repo, branch, head string) (change Change, err error) {
	change.Branch = branch
	remote, err := r.Open(repo)
	if err != nil {
		return change, Unreadable(err)
	}
	tips, err := remote.Fetch(ctx)
	switch {
	case err != nil:
		return change, Unreadable(err)
	case tips[branch] == "":
		return change, api.Invalid("branch", "the repository has no branch %q; push it first", branch)
	case tips[repo.BaseBranch] == "":
		return change, api.Errorf(api.CodeConflict, "the base branch %s is gone from the repository; an owner must restore it or name another", repo.BaseBranch)
	case head == "":
		head = tips[branch]
	}
	onBranch := false
	if change.Head, err = remote.Resolve(ctx, head); err == nil {
		onBranch, err = Contains(ctx, remote, tips[branch], change.Head)
	}
	if err != nil && !errors.Is(err, forge.ErrNoCommit) {
		return change, Unreadable(err)
	}
	if !onBranch {
		return change, api.Invalid("head", "%q is not a commit on %s; push it first, and give its hash", head, branch)
	}
	if change.Base, err = remote.MergeBase(ctx, tips[repo.BaseBranch], change.Head); err != nil {
		return change, Unreadable(err)
	}
	if change.Base == "" {
		return change, api.Invalid("head", "the commit has no history in common with %s; start from that branch", repo.BaseBranch)
	}
	differs, err := Differ(ctx, remote, change.Base, change.Head)
	if err != nil {
		return change, Unreadable(err)
	}
	change.Empty = !differs
	return change, nil
}

// Differ reports whether two commits have different content.
func Differ(ctx context.Context, remote forge.Repository, a, b string) (bool, error) {
	_, truncated, err := remote.Diff(ctx, a, b, 0)
	return truncated, err
}
