package checkout

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/internal/words"
)

//go:embed trees.sh
var treeFunctions string

// snapshotTimeout ends a snapshot that one of the agent's git filters holds up.
const snapshotTimeout = 5 * time.Minute

// trees is script with the functions of trees.sh.
func (d Dir) trees(ctx context.Context, name, text string, command Command, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	return d.script(ctx, name, treeFunctions+text, command, args...)
}

// state is the agent's work as a commit.
type state struct {
	commit, tree string
	// fingerprint is equal for equal contents and history, whenever the snapshot was made.
	fingerprint string
	// onHead says that the commit was made for the snapshot, with HEAD as its only parent.
	onHead bool
	// mixed says that the agent's own commits hold something of the baseline.
	mixed bool
	// inseparable lists the files that hold changes of the baseline, since the agent has edited the same lines.
	inseparable []string
}

// snapshot commits what is uncommitted, if anything is, on no branch.
func (c *Checkout) snapshot(ctx context.Context, message string) (state, error) {
	out, err := c.trees(ctx, "snapshot", `git stripspace >"$tmp/message"
head=$(git rev-parse --verify HEAD)
committed=$(git rev-parse "$head^{tree}")
merging=$(known MERGE_HEAD)
tree=$(work_tree)
inseparable=$(cat "$tmp/inseparable" 2>/dev/null || true)
unmixed=$(without_baseline "$committed")
commit=$head
if [ -n "$merging" ] || [ "$tree" != "$committed" ]; then
	commit=$(git commit-tree -F "$tmp/message" -p "$head" ${merging:+-p "$merging"} "$tree")
fi
printf '%s\n' "$commit:$head:$merging:$tree:$committed:$unmixed" "$inseparable"`, Command{Stdin: strings.NewReader(message)})
	if err != nil {
		return state{}, err
	}
	ids, names, _ := strings.Cut(out, "\n")
	fields := strings.Split(ids, ":")
	if len(fields) != 6 || !commitID.MatchString(fields[0]) || !commitID.MatchString(fields[3]) {
		return state{}, words.Error("runner.snapshot", "output", fmt.Sprintf("%.80q", out))
	}
	commit, head, merging, tree := fields[0], fields[1], fields[2], fields[3]
	now := state{commit: commit, tree: tree, fingerprint: fingerprint(head, merging, tree),
		onHead: commit != head && merging == "", mixed: fields[4] != fields[5]}
	for name := range strings.Lines(names) {
		now.inseparable = append(now.inseparable, unquote(strings.TrimSuffix(name, "\n")))
	}
	return now, nil
}

func fingerprint(head, merging, tree string) string { return head + ":" + merging + ":" + tree }

// flatten makes one commit of the work on the given parents, with the named paths as the first of them has them.
func (c *Checkout) flatten(ctx context.Context, now state, message string, parents, without []string) (string, error) {
	return c.trees(ctx, "squash", `message=$1 tree=$2; shift 2
cat >"$tmp/paths"
if [ -s "$tmp/paths" ]; then tree=$(with_paths "$tree" "$1" <"$tmp/paths"); fi
if [ $# = 1 ] && [ "$tree" = "$(git rev-parse "$1^{tree}")" ]; then echo "$1"; exit; fi
printf '%s' "$message" | git stripspace | git commit-tree $(printf ' -p %s' "$@") "$tree"`,
		Command{Stdin: joinNUL(without)}, append([]string{message, now.tree}, parents...)...)
}

// Disregard runs setup, and keeps whatever it does to the files out of every later save and submission.
func (c *Checkout) Disregard(ctx context.Context, setup func()) error {
	if c.mirror == nil {
		setup()
		return nil
	}
	if _, err := c.trees(ctx, "look at the files", `begin() { begin_baseline "$tree"; }; each_repository begin`, Command{}); err != nil {
		return err
	}
	setup()
	list, err := c.trees(ctx, "look at the files", `each_repository strays
git --no-optional-locks status --porcelain -z --no-renames --ignored=matching --untracked-files=normal --ignore-submodules | tr '\0' '\n' | LC_ALL=C sed -n 's/^!! //p' | tr '\n' '\0'`, Command{})
	if err != nil {
		return err
	}
	return c.Update(func(r *Record) { r.Unseen = splitNUL(list) })
}

// endBaselines must follow whatever begins one, before an agent may touch the files.
func (c *Checkout) endBaselines(ctx context.Context) error {
	_, err := c.trees(ctx, "look at the files", `each_repository :`, Command{})
	return err
}

// Disregarded lists the files that differ from the agent's work through no act of the agent's.
func (c *Checkout) Disregarded(ctx context.Context) ([]string, error) {
	if c.mirror == nil {
		return nil, nil
	}
	return c.baselineChanges(ctx)
}

func (c *Checkout) baselineChanges(ctx context.Context, options ...string) ([]string, error) {
	list, err := c.script(ctx, "git diff-tree", `if git rev-parse --quiet --verify refs/baseline/after >/dev/null; then
	git diff-tree -r -z --name-only "$@" refs/baseline/before refs/baseline/after
fi`, Command{}, options...)
	return splitNUL(list), err
}

// setupsFiles returns the files that the setup made, and that the agent has not included.
func (c *Checkout) setupsFiles(ctx context.Context) (map[string]bool, error) {
	made, err := c.baselineChanges(ctx, "--diff-filter=A")
	return setOf(append(made, c.Record().FromSetup...)), err
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Include makes files that were disregarded count as the agent's work.
func (c *Checkout) Include(ctx context.Context, names []string) error {
	if c.mirror == nil || len(names) == 0 {
		return nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		var err error
		if paths[i], err = c.Local(name); err != nil {
			return err
		}
	}
	unlock, err := c.store.lock(ctx, c.Path)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = c.trees(ctx, "include files", `[ -n "$(known refs/baseline/after)" ] || exit 0
before=$(with_paths refs/baseline/before refs/baseline/after)
git update-ref refs/baseline/before "$before"`, Command{Stdin: joinNUL(paths)})
	if err != nil {
		return err
	}
	included := setOf(paths)
	return c.Update(func(r *Record) {
		r.FromSetup = slices.DeleteFunc(slices.Clone(r.FromSetup), func(name string) bool { return within(name, included) })
	})
}
