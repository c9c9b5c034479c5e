package repository

import (
	"context"
	"errors"
	"regexp"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// inspectWait is how long a submission waits for its repository. After that the merge queue reads it instead.
const inspectWait = 10 * time.Second

// Change is a head that is proposed for the base branch.
type Change struct {
	// Branch holds Head. Base is where it left the base branch.
	Branch, Base, Head string
	// Onto is the commit against which the change is shown: the base's tip, or Base if the two conflict.
	// It is empty, and Head is as it was submitted, while the repository could not be read.
	Onto string
	// Conflict is set if it does not merge into Tip, the base's.
	Conflict *forge.Conflict
	Tip      string
	// Empty says that merging it would change nothing.
	Empty bool
	// Own makes Branch the merge request's branch, as for a pull request opened by hand.
	Own bool
}

var hashForm = regexp.MustCompile(`^([0-9a-fA-F]{7,64})?$`)

// Inspect checks a submitted branch against the one that it is to merge into. An empty head stands for the branch's tip.
// A repository that does not answer is no fault of the work, which is then taken unread.
func (r *Forges) Inspect(ctx context.Context, repo api.Repo, target, branch, head string) (Change, error) {
	if !hashForm.MatchString(head) {
		return Change{}, notOnBranch(head, branch)
	}
	unread := Change{Branch: branch, Head: head}
	remote, err := r.Open(repo)
	if err != nil {
		return unread, nil
	}
	bounded, cancel := context.WithTimeout(ctx, inspectWait)
	defer cancel()
	tips, err := remote.Fetch(bounded)
	if err != nil || tips[repo.BaseBranch] == "" {
		return unread, ctx.Err()
	}
	if behind, err := Behind(ctx, remote, tips, target, repo.BaseBranch); err != nil {
		return unread, ctx.Err()
	} else if behind {
		target = repo.BaseBranch
	}
	change, err := Find(ctx, remote, tips, target, branch, head)
	if err != nil && api.CodeOf(err) != api.CodeInvalid {
		return unread, ctx.Err()
	}
	if err == nil && !change.Empty {
		// What there is no time to find out now, the merge does.
		if why, _ := WhyBroken(bounded, remote, change.Base, change.Head); why.Key != "" {
			return Change{}, why.Refusal(api.CodeInvalid, "head")
		}
	}
	return change, err
}

// Behind reports a feature's branch that is missing, or holds nothing of its own and lags behind the base. The merge queue puts it at the base's tip.
func Behind(ctx context.Context, remote forge.Repository, tips map[string]string, branch, baseBranch string) (bool, error) {
	if tips[branch] == "" || tips[branch] == tips[baseBranch] {
		return tips[branch] == "", nil
	}
	return Contains(ctx, remote, tips[baseBranch], tips[branch])
}

// Find is Inspect among branches that have been fetched. What is wrong with the submission is an *api.Error.
func Find(ctx context.Context, remote forge.Repository, tips map[string]string, baseBranch, branch, head string) (Change, error) {
	if tips[branch] == "" {
		return Change{}, words.Invalid("branch", "review.no_branch", "branch", branch)
	}
	if head == "" {
		head = tips[branch]
	}
	onBranch := false
	commit, err := remote.Resolve(ctx, head)
	if err == nil {
		onBranch, err = Contains(ctx, remote, tips[branch], commit)
	}
	if err != nil && !errors.Is(err, forge.ErrNoCommit) {
		return Change{}, err
	}
	if !onBranch {
		return Change{}, notOnBranch(head, branch)
	}
	change, err := Examine(ctx, remote, tips[baseBranch], branch, commit)
	if errors.Is(err, ErrUnrelated) {
		return change, words.Invalid("head", "review.unrelated", "branch", baseBranch)
	}
	return change, err
}

func notOnBranch(head, branch string) error {
	return words.Invalid("head", "review.no_commit", "commit", head, "branch", branch)
}

// Examine says what merging head into the base's tip would come to.
func Examine(ctx context.Context, remote forge.Repository, tip, branch, head string) (Change, error) {
	landing, err := Land(ctx, remote, tip, head)
	change := Change{Branch: branch, Base: landing.Base, Head: head, Onto: tip, Tip: tip}
	if conflict, ok := errors.AsType[*forge.Conflict](err); ok {
		change.Onto, change.Conflict = change.Base, conflict
		return change, nil
	}
	if err == nil {
		change.Empty, err = landing.Empty(ctx, remote)
	}
	return change, err
}
