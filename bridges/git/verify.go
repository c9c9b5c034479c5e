package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

var _ forge.Verifier = (*repository)(nil)

// linkMode is the mode of a submodule's entry.
const linkMode = "160000"

func (r *repository) Broken(ctx context.Context, from, to string) (broken []forge.Finding, err error) {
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
		broken = append(broken, found.Finding("forbidden_name", words.New("finding.forbidden_name", "path", text(path))))
	}
	var files []entry
	for _, e := range changed {
		if e.mode() != linkMode {
			files = append(files, e)
		} else if why := r.brokenLink(ctx, from, to, e); why.Key != "" {
			broken = append(broken, found.Finding("broken_link", why))
		}
	}
	hollow, err := r.hollowFiles(ctx, to, files)
	for _, path := range hollow {
		broken = append(broken, found.Finding("lfs_pointer", words.New("finding.lfs_pointer", "path", text(path))))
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
func (r *repository) brokenLink(ctx context.Context, from, to string, link entry) words.Phrase {
	module, listed := r.submodules(ctx, to)[link.path]
	if !listed {
		return words.New("finding.unlisted_link", "path", text(link.path))
	}
	home := gitrepo.ParseAddress(r.url)
	address := home.Addresses(module.URL)[0]
	if !home.SameServer(address) || address.Scheme == "file" && r.submodules(ctx, from)[link.path].URL != module.URL {
		return words.Phrase{}
	}
	opened, err := r.forge.Open(address.String())
	if err != nil || !opened.(*repository).lacks(ctx, link.object()) {
		return words.Phrase{}
	}
	return words.New("finding.submodule_commit", "path", text(link.path), "commit", fmt.Sprintf("%.12s", link.object()))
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
func (r *repository) needs(ctx context.Context, tip string) (needs []forge.Finding) {
	if tip == "" {
		return nil
	}
	if r.usesLFS(ctx, tip) {
		needs = append(needs, found.Finding("lfs", words.New("finding.lfs")))
		if !r.canVerifyLFS(ctx, tip) {
			needs = append(needs, found.Finding("lfs_unverified", words.New("finding.lfs_unverified")))
		}
	}
	if paths := slices.Sorted(maps.Keys(r.submodules(ctx, tip))); len(paths) > 0 {
		named := fmt.Sprintf("%.500s", text(strings.Join(paths, ", ")))
		needs = append(needs, found.Finding("submodules", words.New("finding.submodules", "paths", named)))
	}
	return needs
}
