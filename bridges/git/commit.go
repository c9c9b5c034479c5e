package git

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/server/forge"
)

// The identity under which the tracker commits.
const (
	committerName  = "Team Board"
	committerEmail = "teamboard@localhost"
)

var commitForm = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

func (r *repository) Resolve(ctx context.Context, commit string) (string, error) {
	if !commitForm.MatchString(commit) || !r.exists() {
		return "", forge.ErrNoCommit
	}
	full, err := r.git(ctx, "rev-parse", "--verify", "--quiet", commit+"^{commit}")
	// A branch may be named like a short commit.
	if exitedWithOne(err) || err == nil && !strings.HasPrefix(full, strings.ToLower(commit)) {
		return "", forge.ErrNoCommit
	}
	return full, err
}

func (r *repository) MergeBase(ctx context.Context, a, b string) (string, error) {
	if a == b {
		return a, nil
	}
	base, err := r.git(ctx, "merge-base", "--end-of-options", a, b)
	if exitedWithOne(err) {
		return "", nil
	}
	if err != nil && strings.Contains(err.Error(), "Not a valid commit name") {
		return "", forge.ErrNoCommit
	}
	if err != nil && strings.HasSuffix(a, "^") && strings.Contains(err.Error(), "Not a valid object name") {
		return "", forge.ErrNoCommit // a first commit has no parent
	}
	return base, err
}

func (r *repository) Commit(ctx context.Context, c forge.Commit) (string, error) {
	tree, err := r.tree(ctx, c)
	if err != nil {
		return "", err
	}
	args := []string{tree}
	authorName, authorEmail := committerName, committerEmail
	switch {
	case c.Squash:
		args = append(args, "-p", c.Base)
		author, err := r.git(ctx, "rev-list", "-1", "--no-merges", "--no-commit-header", "--format=%an%n%ae", c.Head, "^"+c.Base, "--")
		if err != nil {
			return "", err
		}
		if name, email, _ := strings.Cut(author, "\n"); name != "" {
			authorName, authorEmail = name, email
		}
	case c.Base != "":
		args = append(args, "-p", c.Base, "-p", c.Head)
	}
	return r.commitTree(ctx, c, authorName, authorEmail, args...)
}

// commitTree takes only the message and the time from c.
func (r *repository) commitTree(ctx context.Context, c forge.Commit, authorName, authorEmail string, args ...string) (string, error) {
	date := fmt.Sprintf("@%d +0000", c.At.Unix())
	return r.gitWith(ctx, func(cmd *exec.Cmd) {
		cmd.Stdin = strings.NewReader(strings.TrimSpace(c.Message) + "\n")
		cmd.Env = append(cmd.Env,
			"GIT_AUTHOR_NAME="+authorName, "GIT_AUTHOR_EMAIL="+authorEmail, "GIT_AUTHOR_DATE="+date,
			"GIT_COMMITTER_NAME="+committerName, "GIT_COMMITTER_EMAIL="+committerEmail, "GIT_COMMITTER_DATE="+date)
	}, append([]string{"commit-tree", "--no-gpg-sign"}, args...)...)
}

func (r *repository) tree(ctx context.Context, c forge.Commit) (string, error) {
	if c.Base == "" {
		return r.git(ctx, "mktree")
	}
	tree, conflicts, clean, err := r.mergeTree(ctx, c.Base, c.Head)
	if err != nil || clean {
		return tree, err
	}
	for i, file := range conflicts {
		conflicts[i] = text(file)
	}
	return "", &forge.Conflict{Files: conflicts}
}

// mergeTree returns a tree also when the merge is not clean. Some conflicts, as over a renamed directory, name no file.
func (r *repository) mergeTree(ctx context.Context, base, head string) (tree string, conflicts []string, clean bool, err error) {
	out, err := r.git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "--end-of-options", base, head)
	fields := names(out)
	if len(fields) == 0 || err != nil && !exitedWithOne(err) {
		return "", nil, false, err
	}
	return fields[0], slices.Compact(fields[1:]), err == nil, nil
}

// names splits the output of a command that was given -z.
func names(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
