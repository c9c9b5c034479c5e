package checkout

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"strings"

	"uix.su/teamboard/api"
)

// Scratch makes a directory for a run that keeps nothing: at git.Head, else at
// git.Start, or empty when git is nil. A shallow one has no history, and is
// quick to make from a large repository. The caller removes it, also after an error.
func (s *Store) Scratch(ctx context.Context, git *api.RunGit, shallow bool) (Dir, error) {
	d := Dir{Path: path.Join(s.Root, "scratch", strings.ToLower(rand.Text()[:10])), store: s, shallow: shallow}
	if err := d.create(ctx); err != nil || git == nil {
		return d, err
	}
	m := s.mirror(git.URL)
	branches, err := m.fetch(ctx)
	if err != nil {
		return d, err
	}
	commit := cmp.Or(git.Head, branches[git.Start])
	if commit == "" {
		return d, fmt.Errorf("the repository has no branch %s", git.Start)
	}
	if err := d.fill(ctx, m, git, branches, commit); err != nil {
		return d, err
	}
	_, err = d.git(ctx, "checkout", "--quiet", "--detach", commit)
	return d, err
}

// RemoveScratch deletes what the runs of a killed runner left behind.
func (s *Store) RemoveScratch(ctx context.Context) error {
	return Dir{Path: path.Join(s.Root, "scratch"), store: s}.Remove(ctx)
}

// fill gives the directory a repository that has the commit, and the base branch as origin/<name>.
func (d Dir) fill(ctx context.Context, m *mirror, git *api.RunGit, branches map[string]string, commit string) error {
	// A killed run may have left a lock, and nothing else works here now.
	const text = `[ -e .git ] || (unset GIT_DIR GIT_WORK_TREE; git init --quiet --template=); rm -f .git/index.lock .git/HEAD.lock`
	if _, err := d.script(ctx, "git init", text, Command{}); err != nil {
		return err
	}
	refs := map[string]string{"refs/teamboard/start": commit}
	if tip := branches[git.BaseBranch]; tip != "" {
		refs["refs/remotes/origin/"+git.BaseBranch] = tip
	}
	if git.Base != "" {
		refs["refs/teamboard/base"] = git.Base
	}
	return d.receive(ctx, m, refs)
}

// Changed lists the files that head adds or edits since it left base.
func (d Dir) Changed(ctx context.Context, base, head string) ([]string, error) {
	list, err := d.git(ctx, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=d", base+"..."+head, "--")
	return splitNUL(list), err
}

// Graft turns the directory into base with only the named files taken from head.
func (d Dir) Graft(ctx context.Context, base, head string, files []string) error {
	_, err := d.script(ctx, "git checkout", `git checkout --quiet --force --detach "$1" </dev/null
git clean --quiet -ffdx
git checkout --quiet "$2" --pathspec-from-file=- --pathspec-file-nul`, Command{Stdin: strings.NewReader(strings.Join(files, "\x00"))}, base, head)
	return err
}
