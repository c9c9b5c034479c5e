package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/server/forge"
)

var _ forge.Verifier = (*repository)(nil)

// linkMode is the mode of a submodule's entry.
const linkMode = "160000"

func (r *repository) Broken(ctx context.Context, from, to string) (broken []string, err error) {
	out, err := r.git(ctx, compare("--raw", "-z", "--no-renames", "--diff-filter=d", "--end-of-options", from, to, "--")...)
	if err != nil {
		return nil, err
	}
	changed, _ := entries(out)
	forbidden, err := r.forbiddenPaths(ctx, changed)
	if err != nil {
		return nil, err
	}
	for _, path := range forbidden {
		broken = append(broken, text(path)+" has a name that git refuses to check out. Remove or rename it.")
	}
	var files []entry
	for _, e := range changed {
		if e.mode() != linkMode {
			files = append(files, e)
		} else if why := r.brokenLink(ctx, from, to, e); why != "" {
			broken = append(broken, text(why))
		}
	}
	hollow, err := r.hollowFiles(ctx, to, files)
	for _, path := range hollow {
		broken = append(broken, text(path)+" is a Git LFS pointer, and the remote lacks its content. Push that with git lfs push, or add the file again.")
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return broken, err
}

// forbiddenPaths returns those that git will not take into an index, such as any under .git.
func (r *repository) forbiddenPaths(ctx context.Context, changed []entry) (forbidden []string, err error) {
	out, err := r.inIndex(ctx, "--empty", changed, "ls-files", "-z")
	taken := names(out) // in the order of their bytes
	for _, e := range changed {
		if _, found := slices.BinarySearch(taken, e.path); !found {
			forbidden = append(forbidden, e.path)
		}
	}
	return forbidden, err
}

func (r *repository) submodules(ctx context.Context, commit string) map[string]gitrepo.Submodule {
	list, _ := r.git(ctx, gitrepo.ListSubmodules(commit)...) // a file that git cannot read names none
	return gitrepo.Submodules(list)
}

// brokenLink asks only the project's own server, since a change chooses the address. A path on this host counts once it has merged.
func (r *repository) brokenLink(ctx context.Context, from, to string, link entry) string {
	module, listed := r.submodules(ctx, to)[link.path]
	if !listed {
		return link.path + " is a link to another repository, and .gitmodules gives no address for it. Add its files, or make it a submodule."
	}
	home := gitrepo.ParseAddress(r.url)
	address := home.Addresses(module.URL)[0]
	if !home.SameServer(address) || address.Scheme == "file" && r.submodules(ctx, from)[link.path].URL != module.URL {
		return ""
	}
	opened, err := r.forge.Open(address.String())
	if err != nil || !opened.(*repository).lacks(ctx, link.object()) {
		return ""
	}
	return fmt.Sprintf("The submodule %s points at the commit %.12s, which its remote lacks. Push that commit there, or link to one that it has.", link.path, link.object())
}

// lacks reports that the remote has answered, and does not have the commit.
func (r *repository) lacks(ctx context.Context, commit string) bool {
	if _, err := r.Fetch(ctx); err != nil {
		return false
	}
	if branch, _ := r.git(ctx, "for-each-ref", "--count=1", "--contains", commit, "refs/heads"); branch != "" {
		return false
	}
	// It may be on a tag, or on nothing.
	_, err := r.git(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", r.url, commit)
	return err != nil && strings.Contains(err.Error(), "not our ref")
}

// needs says what the runners of a repository need beyond git.
func (r *repository) needs(ctx context.Context, tip string) (found []forge.Finding) {
	if tip == "" {
		return nil
	}
	if r.usesLFS(ctx, tip) {
		found = append(found, forge.Finding{Code: "lfs", Text: "the repository uses Git LFS: install git-lfs on every runner's host, and try it with teamboard-runner doctor"})
		if !r.canVerifyLFS(ctx, tip) {
			found = append(found, forge.Finding{Code: "lfs_unverified", Text: "the tracker cannot see whether a change's LFS content was pushed: " +
				"that needs git-lfs on its own host, and a repository with no .lfsconfig"})
		}
	}
	if paths := slices.Sorted(maps.Keys(r.submodules(ctx, tip))); len(paths) > 0 {
		found = append(found, forge.Finding{Code: "submodules", Text: fmt.Sprintf("the repository has submodules (%.500s): let the git accounts of "+
			"the runners and the tracker read them; agents cannot change what is inside one", text(strings.Join(paths, ", ")))})
	}
	return found
}
