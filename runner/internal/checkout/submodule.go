package checkout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
)

// maxNesting ends a chain of submodules that include each other.
const maxNesting = 8

// placement is one pass over a directory's submodules.
type placement struct {
	// force discards what a submodule holds. Without it, one that the agent has moved stays where it is.
	force bool
	gaps  []string
}

// placeSubmodules checks out the commits that the index links to. One that cannot be had is left empty, and is named in Gaps.
func (d *Dir) placeSubmodules(ctx context.Context, force bool) error {
	p := &placement{force: force}
	err := p.placeAll(ctx, *d, "HEAD", 0)
	d.addGaps(p.gaps)
	return err
}

// placeAll trusts the addresses that the mirror's commit vouched names. An agent can write any other into its
// .gitmodules, and must not get the runner to read a repository for it, so that one is cloned as the agent would clone it.
func (p *placement) placeAll(ctx context.Context, d Dir, vouched string, depth int) error {
	out, err := d.script(ctx, "list submodules", `[ -f .gitmodules ] || exit 0
git ls-files --stage | grep '^160000 [0-9a-f]* [02]' || true
printf '\0'
git config -z --list -f .gitmodules 2>/dev/null || git config -z --list --blob HEAD:.gitmodules || true`, Command{})
	if err != nil || out == "" || depth == maxNesting {
		return err
	}
	links, list, _ := strings.Cut(out, "\x00")
	modules, trusted := gitrepo.Submodules(list), slices.Collect(maps.Values(d.mirror.submodules(ctx, vouched)))
	for line := range strings.SplitSeq(links, "\n") {
		entry, name, _ := strings.Cut(line, "\t")
		name = unquote(name)
		module, listed := modules[name]
		fields := strings.Fields(entry)
		if !listed || module.Skipped || len(fields) != 3 || !commitID.MatchString(fields[1]) {
			continue
		}
		if slices.ContainsFunc(trusted, func(other gitrepo.Submodule) bool { return other.URL == module.URL }) {
			err = p.place(ctx, d, module, fields[1], depth)
		} else {
			err = p.clone(ctx, d, module)
		}
		// Only the project's own server is waited for. Another may have gone for good.
		if home := d.mirror.address(); ctx.Err() != nil || Unreachable(err) && depth == 0 && home.SameServer(home.Resolve(module.URL)) {
			return errors.Join(err, ctx.Err())
		} else if err != nil {
			p.gaps = append(p.gaps, fmt.Sprintf("The submodule %s could not be checked out: %v.", path.Join(d.submodule, name), err))
		}
	}
	return nil
}

func (p *placement) place(ctx context.Context, parent Dir, module gitrepo.Submodule, commit string, depth int) error {
	source, err := parent.mirror.fetchSubmodule(ctx, module.URL, commit)
	if err != nil {
		return err
	}
	if err := p.moveStrays(ctx, parent, module); err != nil {
		return err
	}
	// With these, git's own submodule commands find it initialised.
	committed, err := parent.script(ctx, "git config", `git config "submodule.$1.url" "$2"; git config "submodule.$1.active" true
mkdir -p "./$3"; git rev-parse --quiet --verify "HEAD:$3" || true`, Command{}, module.Name, source.url, module.Path)
	if err != nil {
		return err
	}
	d := parent
	d.submodule, d.mirror = path.Join(parent.submodule, module.Path), source
	refs := map[string]string{"refs/teamboard/linked/" + commit: commit}
	if !d.shallow {
		branches, err := source.refs(ctx, "refs/heads/")
		if err != nil {
			return err
		}
		for name, tip := range branches {
			refs["refs/remotes/origin/"+name] = tip
		}
		// "git submodule update --remote" follows this one. A remote may have none.
		if tip, err := source.git(ctx, Command{}, "rev-parse", "--verify", remoteHead); err == nil {
			refs["refs/remotes/origin/HEAD"] = tip
		}
	}
	if err := d.receive(ctx, refs); err != nil {
		return err
	}
	gaps, err := d.receiveLFS(ctx, []string{commit})
	if p.gaps = append(p.gaps, gaps...); err != nil {
		return err
	}
	_, err = d.trees(ctx, "git checkout", `if [ "$3" = true ]; then
	git checkout --quiet --force --detach "$1"
	git clean --quiet -ffd
elif [ -z "$(known HEAD)" ]; then
	# Files here belong to a repository that the agent has begun. Git refuses to write over them.
	git checkout --quiet --no-overwrite-ignore --detach "$1"
	[ -z "$(git ls-files --others)" ] || exit 0
elif unmoved . && [ "$(known HEAD)" != "$1" ] && [ "$(work_tree)" = "$(known "HEAD^{tree}")" ]; then
	git checkout --quiet --force --detach "$1"
else
	exit 0
fi
begin_baseline "$(known "HEAD^{tree}")"
rm -f "$(git rev-parse --git-path logs/HEAD)"
# Where the link itself is uncommitted work, the submodule counts as moved by the agent.
if [ "$1" = "$2" ]; then git update-ref refs/teamboard/placed "$1"; else git update-ref -d refs/teamboard/placed; fi`,
		Command{}, commit, committed, fmt.Sprint(p.force))
	if err != nil {
		return err
	}
	return p.placeAll(ctx, d, commit, depth+1)
}

func (p *placement) clone(ctx context.Context, parent Dir, module gitrepo.Submodule) error {
	if err := p.moveStrays(ctx, parent, module); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	_, err := parent.script(ctx, "its address is not on the base branch yet, so it gets none of the runner's credentials",
		`if [ "$2" = false ] && [ -e "./$1/.git" ]; then exit; fi
unset GIT_DIR GIT_WORK_TREE
GIT_TERMINAL_PROMPT=0 git submodule --quiet update --init --checkout --force --recursive -- "$1"`, Command{}, module.Path, fmt.Sprint(p.force))
	return err
}

// submodules reads a commit's .gitmodules. One that git cannot read names none.
func (m *mirror) submodules(ctx context.Context, commit string) map[string]gitrepo.Submodule {
	list, _ := m.git(ctx, Command{}, gitrepo.ListSubmodules(commit)...)
	return gitrepo.Submodules(list)
}

// fetchSubmodule returns a mirror that has the commit.
func (m *mirror) fetchSubmodule(ctx context.Context, url, commit string) (*mirror, error) {
	home := m.address()
	if home.Resolve(url).Scheme == "file" && home.Scheme != "file" {
		if allowed, _ := m.git(ctx, Command{}, "config", "protocol.file.allow"); allowed != "always" {
			return nil, words.Error("runner.local_submodule")
		}
	}
	var failures []error
	for _, candidate := range home.Addresses(url) {
		token := ""
		if home.SameServer(candidate) || !home.HTTP() && candidate.Scheme == "https" && candidate.Host == home.Hostname() {
			token = m.token
		}
		source := m.store.mirrorWith(candidate.String(), token)
		err := source.fetchCommit(ctx, commit)
		if err == nil {
			return source, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

// fetchCommit does without the remote if the mirror has the commit already.
func (m *mirror) fetchCommit(ctx context.Context, commit string) error {
	_, failed := m.fetch(ctx, "")
	if _, err := m.git(ctx, Command{}, "rev-list", "--quiet", "--objects", commit, "--not", "--all"); err == nil {
		return nil
	} else if failed != nil {
		return failed
	}
	// A link may name a commit that is on no branch.
	_, err := m.git(ctx, Command{}, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", m.url, commit+":refs/linked/"+commit)
	return err
}

// where names a submodule in a sentence.
func (d Dir) where() string {
	if d.submodule == "" {
		return ""
	}
	return " in " + d.submodule
}

// keepChangedSubmodules finds the repositories inside that have uncommitted changes. It commits those
// under refs/kept there, so that they outlast whatever the agent does to get its submission through.
func (c *Checkout) keepChangedSubmodules(ctx context.Context) ([]finding, error) {
	list, err := c.trees(ctx, "look at submodules", `[ -f .gitmodules ] || exit 0
keep() {
	if [ -n "$place" ] && [ "$tree" != "$(known "HEAD^{tree}")" ]; then
		kept=$(git commit-tree -m "$message" -p HEAD "$tree")
		git update-ref "refs/kept/$tree" "$kept"
		printf '%s\0' "$place"
	fi
}
message=$1; each_repository keep`, Command{}, snapshotSubject)
	var found []finding
	for _, name := range splitNUL(list) {
		found = append(found, finding{name, submoduleWork})
	}
	if err != nil {
		return nil, err
	}
	strays, err := c.strays(ctx)
	for _, name := range strays {
		found = append(found, finding{name, strayFiles})
	}
	return found, err
}

// repositoriesWithWork lists the repositories inside that hold anything which their remotes lack.
func (c *Checkout) repositoriesWithWork(ctx context.Context) ([]string, error) {
	list, err := c.trees(ctx, "look at submodules", `look() {
	# Git moves a submodule's repository here before it removes the files.
	find .git/modules -type d -name objects -prune 2>/dev/null | while IFS= read -r dir; do
		export GIT_DIR="${dir%/*}"
		if [ -f "$GIT_DIR/HEAD" ] && [ -n "$(unpublished --all --reflog)" ]; then printf '%s\0' "${place:+$place/}$GIT_DIR"; fi
	done
	[ -n "$place" ] || return 0
	own=$(unpublished --all --reflog)
	if [ -n "$own" ] || [ "$tree" != "$(known "HEAD^{tree}")" ]; then printf '%s\0' "$place"; fi
}
each_repository look`, Command{})
	return splitNUL(list), err
}

// brokenLink says why nobody else could follow a link, or nothing.
func (c *Checkout) brokenLink(ctx context.Context, link gitrepo.Change) (fault, error) {
	out, err := c.trees(ctx, "look at "+link.Path, `if [ -e "./$1/.git" ] && own=$(cd "./$1" && unpublished "$2" 2>/dev/null) && [ -z "$own" ]; then printf published; fi
printf '\0'
git config -z --list -f .gitmodules 2>/dev/null || true`, Command{}, link.Path, link.ID)
	published, list, _ := strings.Cut(out, "\x00")
	if _, listed := gitrepo.Submodules(list)[link.Path]; !listed {
		return nestedRepository, err
	} else if published == "" {
		return submoduleWork, err
	}
	return noFault, err
}
