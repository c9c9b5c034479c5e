package checkout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

// initialise makes a repository, and overrides those of the host's settings that need a person's
// keys or tools. The overrides come first in its configuration, so that a project's setup can change them.
const initialise = `[ -e .git ] || (unset GIT_DIR GIT_WORK_TREE; git init --quiet --template=)
cd "$(git rev-parse --absolute-git-dir)"
# A killed run may have left a lock, and nothing else works here now.
rm -rf index.lock HEAD.lock tmp.??????
if [ ! -e runner.config ]; then
	{ printf '[include]\n\tpath = runner.config\n'; cat config; } >config.new
	mv config.new config
fi
exec >runner.config
printf '%s\n' '[commit]' 'gpgSign = false' '[tag]' 'gpgSign = false' 'forceSignAnnotated = false' \
	'[merge]' 'verifySignatures = false' '[core]' 'hooksPath = .git/hooks' \
	'[lfs]' 'storage = lfs' 'skipDownloadErrors = true' '[filter "lfs"]'
if command -v git-lfs >/dev/null; then
	printf '%s\n' 'clean = git-lfs clean -- %f' 'smudge = git-lfs smudge -- %f' 'process = git-lfs filter-process' 'required = true'
else
	printf '%s\n' 'clean =' 'smudge =' 'process =' 'required = false'
fi
# "git checkout next" finds origin/next by this rule. The remote has no address, so nothing may be sent to fetch from it.
if [ -n "$TEAMBOARD_SUBMODULE" ]; then
	printf '%s\n' '[remote "origin"]' 'fetch = +refs/heads/*:refs/remotes/origin/*' 'skipFetchAll = true' '[branch]' 'autoSetupMerge = false'
fi`

// trunk is the project's own base branch. A task inside a feature has the feature's branch for its base.
func trunk(git *api.RunGit) string { return cmp.Or(git.Trunk, git.BaseBranch) }

// fill gives the directory a repository that has the commit, and the base branch and the trunk as origin/<name>.
func (d *Dir) fill(ctx context.Context, git *api.RunGit, branches map[string]string, commit string) error {
	refs := map[string]string{"refs/teamboard/start": commit}
	for _, name := range []string{git.BaseBranch, trunk(git)} {
		if tip := branches[name]; tip != "" {
			refs["refs/remotes/origin/"+name] = tip
		}
	}
	if git.Base != "" {
		refs["refs/teamboard/base"] = git.Base
	}
	if err := d.receive(ctx, refs); err != nil {
		return err
	}
	gaps, err := d.receiveLFS(ctx, distinct(refs))
	d.addGaps(gaps)
	return err
}

func (d *Dir) addGaps(gaps []string) {
	for _, gap := range gaps {
		if !slices.Contains(d.Gaps, gap) {
			d.Gaps = append(d.Gaps, gap)
		}
	}
}

// receive makes sure of a repository, copies commits and all tags from the mirror, and points the given refs at them.
func (d Dir) receive(ctx context.Context, refs map[string]string) error {
	if _, err := d.script(ctx, "git init", initialise, Command{}); err != nil {
		return err
	}
	refs = maps.Clone(refs)
	cuts, err := d.cuts(ctx, distinct(refs))
	if err != nil {
		return err
	}
	if len(cuts) > 0 {
		if _, err := d.script(ctx, "git init", `printf '%s\n' "$@" >>"$(git rev-parse --git-path shallow)"`, Command{}, cuts...); err != nil {
			return err
		}
	} else {
		tags, err := d.mirror.refs(ctx, "refs/tags/")
		if err != nil {
			return err
		}
		for name, id := range tags {
			// The twin tells the remote's tags from the agent's own.
			refs["refs/tags/"+name], refs["refs/teamboard/tags/"+name] = id, id
		}
	}
	if err := d.transfer(ctx, distinct(refs), cuts, d.mirror.git, d.gitWith, "index-pack", "--stdin"); err != nil {
		return err
	}
	var updates strings.Builder
	for ref, id := range refs {
		fmt.Fprintf(&updates, "update %s\x00%s\x00\x00", ref, id)
	}
	// Deleting comes first, since a name that has gone from the remote may be in the way of a new one.
	_, err = d.script(ctx, "git update-ref", `{
	git for-each-ref --format='delete %(refname)%0adelete refs/tags/%(refname:lstrip=3)' refs/teamboard/tags
	if [ -n "$TEAMBOARD_SUBMODULE" ]; then git for-each-ref --format='option no-deref%0adelete %(refname)' refs/remotes/origin; fi
} | git update-ref --stdin
git update-ref -z --stdin`, Command{Stdin: strings.NewReader(updates.String())})
	return err
}

// cuts lists the commits whose parents the directory is not to get.
func (d Dir) cuts(ctx context.Context, tips []string) (cuts []string, err error) {
	switch {
	case !d.shallow:
		return nil, nil
	case d.depth == 0:
		return tips, nil
	}
	commits, err := d.mirror.revList(ctx, tips, "--boundary", fmt.Sprint("--max-count=", d.depth), "--end-of-options")
	for _, commit := range commits {
		if boundary, ok := strings.CutPrefix(commit, "-"); ok {
			cuts = append(cuts, boundary)
		}
	}
	return cuts, err
}

func distinct(refs map[string]string) []string {
	return slices.Compact(slices.Sorted(maps.Values(refs)))
}
