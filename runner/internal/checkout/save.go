package checkout

import (
	"context"
	"maps"
	"slices"
)

const (
	// snapshotSubject marks a commit that the next run turns back into uncommitted changes.
	snapshotSubject = "Save unfinished work"
	// snapshotMessage has the words at which Gitea, GitHub, GitLab and Woodpecker start no CI.
	snapshotMessage = snapshotSubject + "\n\n[skip ci]"
	// continuedSubject is for unfinished work that stays in the history, where those words would silence a submission.
	continuedSubject = "Continue unfinished work"
)

// Save pushes the agent's work, committed or not, to the run's ref, and leaves the agent's index
// and branch alone. It holds back whatever a submission would be refused for, and does nothing if the remote has this state.
func (c *Checkout) Save(ctx context.Context) error {
	if c.mirror == nil {
		return nil
	}
	unlock, err := c.store.lock(ctx, c.Path)
	if err != nil {
		return err
	}
	defer unlock()
	now, err := c.snapshot(ctx, continuedSubject)
	if err != nil || now.fingerprint == c.Record().Saved {
		return err
	}
	ready, err := c.prepare(ctx, now, continuedSubject)
	if err != nil {
		return err
	}
	withheld, fromSetup := paths(ready.findings), pathsWith(madeBySetup, ready.findings)
	if len(withheld) > 0 {
		if ready, err = c.squash(ctx, now, continuedSubject, withheld); err != nil {
			return err
		} else if len(ready.findings) > 0 {
			return refusal(ready.findings)
		}
	}
	// The snapshot takes the place of a commit that was only just made for it, and otherwise goes on top.
	parent := ready.commit
	if ready.disposable {
		parent += "^"
	}
	top, err := c.mirror.git(ctx, Command{Env: Identity(c.store.Member)}, "commit-tree", "-m", snapshotMessage, "-p", parent, ready.commit+"^{tree}")
	if err != nil {
		return err
	}
	if err := c.Update(func(r *Record) { r.Withheld, r.FromSetup = withheld, fromSetup }); err != nil {
		return err
	}
	return c.push(ctx, now, top, ready.lfs)
}

// Commit commits what is left, pushes it to the run's ref and returns the head.
// The head is empty when the task has changed nothing. A refusal leaves the checkout as it was.
func (c *Checkout) Commit(ctx context.Context, message string) (head string, err error) {
	if c.mirror == nil {
		return "", nil
	}
	unlock, err := c.store.lock(ctx, c.Path)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := c.checkMerge(ctx); err != nil {
		return "", err
	}
	inside, err := c.keepChangedSubmodules(ctx)
	if err != nil {
		return "", err
	}
	now, err := c.snapshot(ctx, message)
	if err != nil {
		return "", err
	}
	// Submitting again confirms what was refused. Saves hold it back until a submission has passed as a whole.
	c.confirmed = maps.Clone(c.refused)
	ready, err := c.prepare(ctx, now, message)
	found := slices.Concat(ready.findings, inside)
	// Saves do carry these, since the agent's edits of the project's own files must reach the next run.
	for _, name := range now.inseparable {
		if f := (finding{name, sameLinesAsSetup}); !c.confirmed[f] {
			found = append(found, f)
		}
	}
	if err != nil || len(found) > 0 {
		c.confirmed = nil
		return "", c.refuse(found, err)
	}
	unchanged, err := c.script(ctx, "commit", `git reset --quiet "$2"
if git merge-base --is-ancestor HEAD "$1"; then echo unchanged; fi`, Command{}, c.baseRef(), ready.commit)
	if err != nil {
		return "", err
	}
	now = state{commit: ready.commit, fingerprint: fingerprint(ready.commit, "", now.tree)}
	if err := c.Update(func(r *Record) { r.Withheld, r.FromSetup = nil, nil }); err != nil {
		return "", err
	}
	if unchanged != "" && c.refs.Start == c.refs.BaseBranch {
		// The run's ref goes when the task closes, so what an earlier save put there no longer counts as pushed.
		return "", c.markSaved(ctx, now)
	}
	return ready.commit, c.push(ctx, now, ready.commit, ready.lfs)
}

func (c *Checkout) refuse(found []finding, err error) error {
	if err != nil {
		return err
	}
	for _, f := range found {
		c.refused[f] = f.fault.confirmable()
	}
	return refusal(found)
}

// checkMerge refuses conflicts that are not resolved, and a rebase or the like that has commits still to apply.
func (c *Checkout) checkMerge(ctx context.Context) error {
	_, err := c.script(ctx, "commit", `base=$1; shift
if [ -d .git/rebase-merge ] || [ -d .git/rebase-apply ] || [ -d .git/sequencer ]; then
	echo "a rebase or a series of commits is half applied: see git status, and continue or abort it" >&2; exit 1
fi
link=$(git ls-files --unmerged | grep '^160000' | cut -f2- | head -n 1)
if [ -n "$link" ]; then
	echo "both sides moved the submodule $link: check out the right commit in it, and run git add $link" >&2; exit 1
fi
marked() { git grep --no-color -l -E '^(<<<<<<<|>>>>>>>) ' -- "$@" || true; }
marked=$({
	[ $# = 0 ] || marked "$@"
	git ls-files --unmerged | cut -f2- | uniq | while IFS= read -r name; do marked "$name"; done
} | sort -u)
if [ -n "$marked" ]; then
	echo "resolve the conflict markers in" $marked >&2; exit 1
fi
[ $# -gt 0 ] || exit 0
if ! git merge-base --is-ancestor "$base" HEAD && ! git merge-base --is-ancestor "$base" MERGE_HEAD 2>/dev/null; then
	echo "merge $base and resolve its conflicts first" >&2; exit 1
fi`, Command{}, append([]string{c.baseRef()}, c.refs.Conflicts...)...)
	return err
}

// prepared is a commit in the mirror, which may be pushed if it has no findings.
type prepared struct {
	verdict
	commit string
	// disposable says that the runner made the commit, on one parent.
	disposable bool
}

// prepare keeps the agent's commits unless they hold something that should not be pushed. Then it
// squashes them, so that whatever is still found is in the files, where the agent can remove or confirm it.
func (c *Checkout) prepare(ctx context.Context, now state, message string) (prepared, error) {
	v, err := c.screen(ctx, now.commit)
	if err != nil || len(v.findings) == 0 && !now.mixed {
		return prepared{v, now.commit, now.onHead}, err
	}
	return c.squash(ctx, now, message, nil)
}

func (c *Checkout) squash(ctx context.Context, now state, message string, without []string) (p prepared, err error) {
	parents, err := c.foundation(ctx, now.commit)
	if err != nil {
		return p, err
	}
	if p.commit, err = c.flatten(ctx, now, message, parents, without); err != nil {
		return p, err
	}
	p.disposable = len(parents) == 1 && p.commit != parents[0]
	p.verdict, err = c.screen(ctx, p.commit)
	p.findings = slices.DeleteFunc(p.findings, func(f finding) bool { return c.confirmed[f] })
	return p, err
}

// push has the remote's branch stand for a state of the checkout.
func (c *Checkout) push(ctx context.Context, now state, commit string, lfs []string) error {
	if err := c.mirror.push(ctx, commit, c.Record().Branch, lfs); err != nil {
		return err
	}
	return c.markSaved(ctx, now)
}

func (c *Checkout) markSaved(ctx context.Context, now state) error {
	if err := c.Update(func(r *Record) { r.Saved = now.fingerprint }); err != nil {
		return err
	}
	_, err := c.git(ctx, "update-ref", "refs/teamboard/saved", now.commit)
	return err
}
