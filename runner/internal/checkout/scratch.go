package checkout

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Scratch makes a directory for a run that keeps nothing: at git.Head, else at
// git.Start, or empty when git is nil. A shallow one has no history, and is
// quick to make from a large repository. The caller removes it, also after an error.
func (s *Store) Scratch(ctx context.Context, git *api.RunGit, shallow bool) (Dir, error) {
	return Dir{Path: path.Join(s.Root, "scratch", scratchName()), store: s, shallow: shallow}.makeScratch(ctx, git)
}

// replyDepth is how many commits of history a reply gets. It keeps an answer about a large repository quick.
const replyDepth = 1000

// ReplyScratch is a shallow Scratch with the recent history. It takes the place of an earlier one, if that is
// named, since an agent resumes a session only in the directory where it began.
func (s *Store) ReplyScratch(ctx context.Context, git *api.RunGit, earlier string) (Dir, error) {
	name := path.Base(earlier)
	if !safeName.MatchString(name) {
		name = scratchName()
	}
	d := Dir{Path: path.Join(s.Root, "scratch", name), store: s, shallow: true, depth: replyDepth}
	return d.makeScratch(ctx, git)
}

func scratchName() string { return strings.ToLower(rand.Text()[:10]) }

func (d Dir) makeScratch(ctx context.Context, git *api.RunGit) (Dir, error) {
	if err := d.create(ctx); err != nil || git == nil {
		return d, err
	}
	err := d.checkOut(ctx, git)
	return d, err
}

func (d *Dir) checkOut(ctx context.Context, git *api.RunGit) error {
	d.mirror = d.store.mirror(git.URL)
	branches, err := d.mirror.fetch(ctx, trunk(git))
	if err != nil {
		return err
	}
	commit := cmp.Or(git.Head, branches[git.Start])
	if commit == "" {
		return words.Error("runner.no_branch", "branch", git.Start)
	}
	if err := d.fill(ctx, git, branches, commit); err != nil {
		return err
	}
	if _, err = d.git(ctx, "checkout", "--quiet", "--detach", commit); err != nil {
		return err
	}
	return d.placeSubmodules(ctx, true)
}

// RemoveScratch deletes what the runs of a killed runner left behind.
func (s *Store) RemoveScratch(ctx context.Context) error {
	_, err := Dir{Path: path.Join(s.Root, "scratch"), store: s}.runUnconfined(ctx, "remove", remove+`remove "$1"
for dir in "${TMPDIR:-/tmp}/$2".*; do if [ -O "$dir" ] && [ ! -L "$dir" ]; then remove "$dir"; fi; done`, s.tempPrefix())
	return err
}

// Temp makes a directory among the host's temporary ones. Under Root its path could be too long
// for a socket, and a test that drops to another user could not enter it. The caller removes it.
func (s *Store) Temp(ctx context.Context) (Dir, error) {
	made, err := Dir{Path: s.tempPrefix(), store: s}.runUnconfined(ctx, "make the temporary directory",
		`dir=$(mktemp -d "${TMPDIR:-/tmp}/$1.XXXXXX"); chmod 711 "$dir"; cd "$dir"; pwd -P`)
	return Dir{Path: made, store: s}, err
}

// tempPrefix tells this store's temporary directories from those of the host's other runners.
func (s *Store) tempPrefix() string {
	return fmt.Sprintf("teamboard-%.4x", sha256.Sum256([]byte(s.Root)))
}

// AddProject puts a shallow checkout into the folder name, or nothing if it fails.
func (d Dir) AddProject(ctx context.Context, name string, git *api.RunGit) error {
	if !safeName.MatchString(name) {
		return words.Error("runner.bad_directory", "name", name)
	}
	project := Dir{Path: path.Join(d.Path, name), store: d.store, shallow: true, depth: d.depth}
	err := project.create(ctx)
	if err == nil {
		err = project.checkOut(ctx, git)
	}
	if err != nil {
		return errors.Join(err, project.Remove(context.WithoutCancel(ctx)))
	}
	return nil
}

// Changed lists the files that head adds or edits since it left base.
func (d Dir) Changed(ctx context.Context, base, head string) ([]string, error) {
	list, err := d.git(ctx, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=d", base+"..."+head, "--")
	return splitNUL(list), err
}

// Graft turns the directory into base with only the named files taken from head.
func (d *Dir) Graft(ctx context.Context, base, head string, files []string) error {
	_, err := d.script(ctx, "git checkout", `git checkout --quiet --force --detach "$1" </dev/null
git clean --quiet -ffdx --exclude=/.teamboard
git checkout --quiet "$2" --pathspec-from-file=- --pathspec-file-nul`, Command{Stdin: joinNUL(files)}, base, head)
	if err != nil {
		return err
	}
	return d.placeSubmodules(ctx, true)
}
