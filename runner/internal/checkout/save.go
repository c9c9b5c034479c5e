package checkout

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

const snapshotSubject = "Save unfinished work"

// state is the directory's contents as a commit.
type state struct {
	commit string
	// fingerprint is equal for equal contents and history, whenever the snapshot was made.
	fingerprint string
}

// Save pushes everything, committed or not, to the run's ref, and leaves the
// agent's index and branch alone. It does nothing if the remote has this state.
func (c *Checkout) Save(ctx context.Context) error {
	if c.mirror == nil {
		return nil
	}
	unlock, err := c.store.lock(ctx, c.Path)
	if err != nil {
		return err
	}
	defer unlock()
	now, err := c.snapshot(ctx)
	if err != nil || now.fingerprint == c.Record().Saved {
		return err
	}
	return c.push(ctx, now)
}

// Commit commits what is left, pushes it to the run's ref and returns the head.
// The head is empty when the task has changed nothing.
func (c *Checkout) Commit(ctx context.Context, message string) (head string, err error) {
	if c.mirror == nil {
		return "", nil
	}
	unlock, err := c.store.lock(ctx, c.Path)
	if err != nil {
		return "", err
	}
	defer unlock()
	unchanged, err := c.script(ctx, "commit", `base=$1; shift
if [ $# -gt 0 ] && marked=$(git -c core.quotePath=false grep -l -E '^(<<<<<<<|>>>>>>>) ' -- "$@"); then
	echo "resolve the conflict markers in" $marked >&2; exit 1
fi
git add --all
if [ -e .git/MERGE_HEAD ] || ! git diff --cached --quiet; then git commit --quiet --cleanup=whitespace --file=-; fi
if [ $# -gt 0 ] && ! git merge-base --is-ancestor "$base" HEAD; then
	echo "merge $base and resolve its conflicts first" >&2; exit 1
fi
if git merge-base --is-ancestor HEAD "$base"; then echo unchanged; fi`,
		Command{Stdin: strings.NewReader(message)}, append([]string{c.baseRef()}, c.refs.Conflicts...)...)
	if err != nil {
		return "", err
	}
	now, err := c.snapshot(ctx)
	if err != nil {
		return "", err
	}
	if nested, err := c.nestedRepository(ctx, now.commit); err != nil {
		return "", err
	} else if nested != "" {
		return "", fmt.Errorf("%[1]s is a git repository of its own, whose files would be left out: "+
			"run `git rm --cached %[1]s`, and delete its .git or have git ignore it", nested)
	}
	if unchanged != "" && c.refs.Start == c.refs.BaseBranch {
		return "", c.Update(func(r *Record) { r.Saved = now.fingerprint })
	}
	return now.commit, c.push(ctx, now)
}

// nestedRepository names a repository inside the checkout that is no submodule. A commit has only a pointer to it.
func (c *Checkout) nestedRepository(ctx context.Context, commit string) (string, error) {
	return c.script(ctx, "look for repositories", `git -c core.quotePath=false ls-tree -r -d "$1" | grep '^160000' | cut -f2- |
while IFS= read -r dir; do
	if [ -e "$dir/.git" ] && ! git config -f .gitmodules --get-regexp '\.path$' | grep -qF ".path $dir"; then printf '%s\n' "$dir"; break; fi
done`, Command{}, commit)
}

// snapshotTimeout ends a snapshot that one of the agent's git filters holds up.
const snapshotTimeout = 5 * time.Minute

func (c *Checkout) snapshot(ctx context.Context) (state, error) {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	out, err := c.script(ctx, "snapshot", `head=$(git rev-parse --verify HEAD)
merging=$(git rev-parse --quiet --verify MERGE_HEAD || true)
export GIT_INDEX_FILE=.git/index-$2
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p .git/index "$GIT_INDEX_FILE" 2>/dev/null || git read-tree HEAD
git add --all
tree=$(git write-tree)
commit=$head
if [ -n "$merging" ] || [ "$tree" != "$(git rev-parse "HEAD^{tree}")" ]; then
	commit=$(git commit-tree -m "$1" -p "$head" ${merging:+-p "$merging"} "$tree")
fi
echo "$commit $head:$merging:$tree"`, Command{}, snapshotSubject, rand.Text())
	if err != nil {
		return state{}, err
	}
	commit, fingerprint, _ := strings.Cut(out, " ")
	if !commitID.MatchString(commit) {
		return state{}, fmt.Errorf("snapshot: git answered %.80q", out)
	}
	return state{commit, fingerprint}, nil
}

func (c *Checkout) push(ctx context.Context, now state) error {
	if err := c.send(ctx, c.mirror, now.commit); err != nil {
		return err
	}
	if err := c.mirror.push(ctx, now.commit, c.Record().Branch); err != nil {
		return err
	}
	if err := c.Update(func(r *Record) { r.Saved = now.fingerprint }); err != nil {
		return err
	}
	_, err := c.git(ctx, "update-ref", "refs/teamboard/saved", now.commit)
	return err
}
