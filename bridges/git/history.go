package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/server/forge"
)

// Replay gives both sides a made-up common parent, since merge-tree takes a merge base only from git 2.40 on.
func (r *repository) Replay(ctx context.Context, from, to, onto string) (string, bool, error) {
	parent, err := r.scratchCommit(ctx, from+"^{tree}")
	sides := []string{onto, to}
	for i := 0; i < len(sides) && err == nil; i++ {
		sides[i], err = r.scratchCommit(ctx, sides[i]+"^{tree}", "-p", parent)
	}
	if err != nil {
		return "", false, err
	}
	tree, conflicts, clean, err := r.mergeTree(ctx, sides[0], sides[1])
	if err == nil && !clean {
		tree, err = r.restore(ctx, tree, onto, conflicts)
	}
	if err != nil {
		return "", false, err
	}
	commit, err := r.scratchCommit(ctx, tree)
	return commit, clean, err
}

func (r *repository) Revert(ctx context.Context, from, to string, c forge.Commit) (string, error) {
	undone, clean, err := r.Replay(ctx, to, from, c.Base)
	if err != nil {
		return "", err
	}
	if !clean {
		return "", &forge.Conflict{}
	}
	return r.commitTree(ctx, c, committerName, committerEmail, undone+"^{tree}", "-p", c.Base)
}

func (r *repository) scratchCommit(ctx context.Context, args ...string) (string, error) {
	return r.commitTree(ctx, forge.Commit{Message: "Compare", At: time.Unix(0, 0)}, committerName, committerEmail, args...)
}

// restore returns a tree with some of its paths as a commit has them.
func (r *repository) restore(ctx context.Context, tree, commit string, paths []string) (string, error) {
	out, err := r.git(ctx, compare("--raw", "-z", "--no-renames", "--end-of-options", tree, commit, "--")...)
	if err != nil {
		return "", err
	}
	differing, _ := entries(out)
	differing = slices.DeleteFunc(differing, func(e entry) bool { return !slices.Contains(paths, e.path) })
	return r.inIndex(ctx, tree, differing, "write-tree")
}

// inIndex runs a command on a throw-away index, which holds a tree with some entries written over it.
func (r *repository) inIndex(ctx context.Context, tree string, written []entry, command ...string) (out string, err error) {
	var updates strings.Builder
	for _, e := range written {
		fmt.Fprintf(&updates, "%s %s\t%s\x00", e.mode(), e.object(), e.path)
	}
	dir, err := os.MkdirTemp("", "teamboard-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	withIndex := func(cmd *exec.Cmd) {
		cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index")), strings.NewReader(updates.String())
	}
	for _, args := range [][]string{{"read-tree", tree}, {"update-index", "-z", "--index-info"}, command} {
		if out, err = r.gitWith(ctx, withIndex, args...); err != nil {
			return "", err
		}
	}
	return out, nil
}

func (r *repository) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	out, err := r.git(ctx, "merge-base", "--all", "--end-of-options", a, b)
	if exitedWithOne(err) {
		return nil, nil
	}
	return strings.Fields(out), err
}

func (r *repository) Steps(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.git(ctx, "rev-list", "--first-parent", "--reverse", "--ignore-missing", "--end-of-options", to, "^"+from, "--")
	return strings.Fields(out), err
}
