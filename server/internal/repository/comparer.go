package repository

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// ComparerOf returns a repository's own Comparer, or one that makes do with its diffs.
func ComparerOf(remote forge.Repository) forge.Comparer {
	if own, able := remote.(forge.Comparer); able {
		return own
	}
	return byDiff{remote}
}

// byDiff serves a forge that has only the required methods.
type byDiff struct{ forge.Repository }

const maxWholeDiff = 64 << 20

func (r byDiff) parts(ctx context.Context, from, to string) ([]patch.Part, error) {
	diff, truncated, err := r.Diff(ctx, from, to, maxWholeDiff)
	if truncated {
		return nil, words.Error("merge.too_large")
	}
	return patch.Split(diff), err
}

func (r byDiff) Files(ctx context.Context, from, to string) ([]forge.File, error) {
	parts, err := r.parts(ctx, from, to)
	files := make([]forge.File, len(parts))
	for i, part := range parts {
		files[i] = forge.File{DiffFile: part.DiffFile, Contents: part.Text}
	}
	slices.SortFunc(files, func(a, b forge.File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

func (r byDiff) Patch(ctx context.Context, from, to, path string, limit int) (string, bool, error) {
	if path == "" {
		return r.Diff(ctx, from, to, limit)
	}
	parts, err := r.parts(ctx, from, to)
	for _, part := range parts {
		if part.Path == path {
			text, truncated := patch.Beginning(part.Text, limit)
			return text, truncated, nil
		}
	}
	return "", false, err
}

// Replay can only merge, which comes to the same while onto descends from from.
func (r byDiff) Replay(ctx context.Context, from, to, onto string) (string, bool, error) {
	if descends, err := Contains(ctx, r, onto, from); err != nil || !descends {
		return onto, false, err
	}
	commit, err := r.Commit(ctx, forge.Commit{Base: onto, Head: to, Message: "Compare", At: time.Unix(0, 0)})
	if _, conflict := errors.AsType[*forge.Conflict](err); conflict {
		return onto, false, nil
	}
	return commit, err == nil, err
}

func (byDiff) Leftovers(context.Context, string, string, string) ([]string, error) { return nil, nil }

func (r byDiff) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	base, err := r.MergeBase(ctx, a, b)
	return strings.Fields(base), err
}

func (byDiff) Steps(_ context.Context, _, to string) ([]string, error) { return []string{to}, nil }
