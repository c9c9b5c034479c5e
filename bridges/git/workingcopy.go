package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
)

// workingCopy is a local repository in which a person may be working. A push
// to its current branch also updates its files, as a pull would, or is refused.
type workingCopy struct {
	root, gitDir string
	// branch is empty while HEAD is detached.
	branch string
}

// workingCopy returns nil for a bare repository, and for one on another host.
func (r *repository) workingCopy(ctx context.Context) *workingCopy {
	if r.remote.Host != "" {
		return nil
	}
	root := strings.TrimSuffix(r.remote.Path, "/.git")
	gitDir, err := r.gitIn(ctx, filepath.Join(root, ".git"), "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil
	}
	return &workingCopy{root: root, gitDir: gitDir, branch: r.currentBranch(ctx, gitDir)}
}

func (r *repository) currentBranch(ctx context.Context, gitDir string) string {
	ref, _ := r.gitIn(ctx, gitDir, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

func (r *repository) gitIn(ctx context.Context, gitDir string, args ...string) (string, error) {
	return r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "GIT_DIR="+gitDir) }, args...)
}

// refuseHarm refuses the harm that git itself would allow: moving the branch under
// an unfinished operation, and overwriting a file that is ignored.
func (r *repository) refuseHarm(ctx context.Context, work *workingCopy, from, to string) error {
	for _, mark := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "BISECT_LOG"} {
		if _, err := os.Lstat(filepath.Join(work.gitDir, mark)); err == nil {
			return r.busyError("copy.busy")
		}
	}
	if from == "" {
		return r.busyError("copy.no_commit")
	}
	added, err := r.git(ctx, "diff-tree", "-r", "-t", "-z", "--name-only", "--diff-filter=A", "--end-of-options", from, to, "--")
	if err != nil {
		return err
	}
	for _, name := range names(added) {
		if r.inTheWay(ctx, work, name, from, to) {
			return found.Refusal(words.New("copy.untracked", "path", r.remote.Path, "file", strconv.Quote(name)), false)
		}
	}
	return nil
}

// inTheWay reports whether something untracked lies where a commit adds a path.
func (r *repository) inTheWay(ctx context.Context, work *workingCopy, name, from, to string) bool {
	info, err := os.Lstat(filepath.Join(work.root, name))
	if err != nil {
		return false
	}
	if kind, _ := r.git(ctx, "cat-file", "-t", to+":"+name); kind == "tree" && info.IsDir() {
		return false
	}
	_, err = r.git(ctx, "cat-file", "-e", from+":"+name)
	return err != nil
}

func (r *repository) busyError(key string) error {
	return found.Refusal(words.New(key, "path", r.remote.Path), false)
}
