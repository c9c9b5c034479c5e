package forge

import (
	"context"

	"uix.su/teamboard/api"
)

// Comparer is an optional ability of a Repository: to look into commits file by
// file. Nothing that a commit holds, such as .gitattributes, may change its answers.
// Without it the tracker reads what it can from Diff, and cannot examine a branch's history.
type Comparer interface {
	// Files lists every file that differs between two commits, sorted by path.
	Files(ctx context.Context, from, to string) ([]File, error)
	// Patch is Diff for the file that Files lists under path. With an empty path it is Diff
	// for all of them, except that the large files are the ones to be left out at the limit.
	Patch(ctx context.Context, from, to, path string, limit int) (diff string, truncated bool, err error)
	// Replay applies the change between two commits to a third, whatever their
	// histories, and returns an unpushed commit. A file that conflicts stays as onto has it.
	Replay(ctx context.Context, from, to, onto string) (commit string, clean bool, err error)
	// Leftovers lists the files in which the commits that head has and base has not wrote what no reader of the diff from
	// base to result would suspect: those that result lacks or has as base does, and those that lost what looks like a secret.
	Leftovers(ctx context.Context, base, head, result string) ([]string, error)
	// MergeBases lists the best common ancestors of two commits. After merges in both directions there are several.
	MergeBases(ctx context.Context, a, b string) ([]string, error)
	// Steps lists the first parents by which to goes beyond from, oldest first and ending with to.
	Steps(ctx context.Context, from, to string) ([]string, error)
}

// File is the change to one file.
type File struct {
	api.DiffFile
	// Contents is equal for two changes that begin with the same content and end with the same content.
	Contents string
}

// Retargeter is an optional ability of a Hosted repository.
type Retargeter interface {
	// RetargetPull points an open pull request at another base branch.
	RetargetPull(ctx context.Context, number int64, baseBranch string) (Pull, error)
}

// Reverter is an optional ability of a Repository. Without it, undoing a merge is work for an agent.
type Reverter interface {
	// Revert makes an unpushed commit on top of c.Base that undoes the change between two commits, or returns a *Conflict.
	Revert(ctx context.Context, from, to string, c Commit) (string, error)
}
