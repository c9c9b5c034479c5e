package repository

import (
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// Landing is what a merge would do to the base branch: the difference between Onto and Result.
// It is the only thing that a reviewer is shown, and the only thing that an approval covers.
type Landing struct {
	// Onto is a tip of the base branch, and Result a commit with the content that the merge would leave.
	Onto, Result string
	// Base is the best common ancestor of Onto and the merged head.
	Base string
}

// ErrUnrelated says that two commits have no history in common.
var ErrUnrelated = words.Error("merge.unrelated")

// Land merges head into onto, in the mirror alone. With a *forge.Conflict, only Result is missing.
func Land(ctx context.Context, remote forge.Repository, onto, head string) (l Landing, err error) {
	l.Onto = onto
	switch l.Base, err = remote.MergeBase(ctx, onto, head); {
	case err != nil:
	case l.Base == "":
		err = ErrUnrelated
	case l.Base == onto:
		l.Result = head
	default:
		l.Result, err = remote.Commit(ctx, forge.Commit{Base: onto, Head: head, Message: "Compare", At: time.Unix(0, 0)})
	}
	return l, err
}

// Empty reports a merge that would change nothing.
func (l Landing) Empty(ctx context.Context, remote forge.Repository) (bool, error) {
	differs, err := Differ(ctx, remote, l.Onto, l.Result)
	return !differs, err
}

// Differ reports whether two commits have different content.
func Differ(ctx context.Context, remote forge.Repository, a, b string) (bool, error) {
	_, truncated, err := remote.Diff(ctx, a, b, 0)
	return truncated, err
}

// Shows reports whether the change that head makes to onto is the one that l makes.
// One that can no longer be worked out is not.
func Shows(ctx context.Context, remote forge.Repository, onto, head string, l Landing) (bool, error) {
	shown, err := Land(ctx, remote, onto, head)
	if _, conflict := errors.AsType[*forge.Conflict](err); conflict || errors.Is(err, forge.ErrNoCommit) || errors.Is(err, ErrUnrelated) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if shown.Onto == l.Onto && shown.Result == l.Result {
		return true, nil
	}
	return same(ctx, remote, shown, l)
}

// same holds if two landings change the same files in the same way. Where the base has changed
// such a file too, a's change must give b's result when it is applied to b's base, and none of it may be there already.
func same(ctx context.Context, remote forge.Repository, a, b Landing) (bool, error) {
	comparer := ComparerOf(remote)
	ours, err := comparer.Files(ctx, a.Onto, a.Result)
	if err != nil {
		return false, err
	}
	theirs, err := comparer.Files(ctx, b.Onto, b.Result)
	if err != nil || slices.Equal(ours, theirs) {
		return err == nil, err
	}
	if !slices.EqualFunc(ours, theirs, func(x, y forge.File) bool { return x.DiffFile == y.DiffFile }) {
		return false, nil
	}
	replayed, clean, err := comparer.Replay(ctx, a.Onto, a.Result, b.Onto)
	if err != nil || !clean {
		return false, err
	}
	differs, err := Differ(ctx, remote, replayed, b.Result)
	return !differs && err == nil, err
}

// WhollyIn reports a commit to which the change would add nothing, whatever their histories.
func (l Landing) WhollyIn(ctx context.Context, remote forge.Repository, commit string) (bool, error) {
	replayed, clean, err := ComparerOf(remote).Replay(ctx, l.Onto, l.Result, commit)
	if err != nil || !clean {
		return false, err
	}
	return Landing{Onto: commit, Result: replayed}.Empty(ctx, remote)
}

// MissedBy reports a merge that has no part of the change: all of it is still to be made there, or,
// where the two conflict, the merge has left every one of its files as the first parent had it.
func (l Landing) MissedBy(ctx context.Context, remote forge.Repository, merge string) (bool, error) {
	comparer := ComparerOf(remote)
	wanted, err := comparer.Files(ctx, l.Onto, l.Result)
	if err != nil || len(wanted) == 0 {
		return false, err
	}
	replayed, clean, err := comparer.Replay(ctx, l.Onto, l.Result, merge)
	if err != nil {
		return false, err
	} else if clean {
		return same(ctx, remote, l, Landing{Onto: merge, Result: replayed})
	}
	parent, err := Parent(ctx, remote, merge)
	if err != nil {
		return false, err
	}
	brought, err := comparer.Files(ctx, parent, merge)
	paths := make(map[string]bool, len(wanted))
	for _, file := range wanted {
		paths[file.Path] = true
	}
	return err == nil && !slices.ContainsFunc(brought, func(file forge.File) bool { return paths[file.Path] }), err
}
