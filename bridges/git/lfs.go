package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
)

func (r *repository) usesLFS(ctx context.Context, commit string) bool {
	_, err := r.git(ctx, gitrepo.UsesLFS(commit)...)
	return err == nil
}

// canVerifyLFS is false where .lfsconfig may name another server, to which the tracker's credentials must not go.
func (r *repository) canVerifyLFS(ctx context.Context, commit string) bool {
	_, missing := exec.LookPath("git-lfs")
	_, unconfigured := r.git(ctx, "cat-file", "-e", commit+":.lfsconfig")
	return missing == nil && unconfigured != nil
}

// hollowFiles lists those of a commit's files that are LFS pointers to content which the remote says it lacks.
func (r *repository) hollowFiles(ctx context.Context, commit string, files []entry) (hollow []string, err error) {
	if len(files) == 0 || !r.usesLFS(ctx, commit) || !r.canVerifyLFS(ctx, commit) {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "teamboard-lfs-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if files, err = r.trackedByLFS(ctx, commit, files, filepath.Join(dir, "attributes-index")); err != nil {
		return nil, err
	}
	oids := map[string]string{}
	var tree strings.Builder
	for _, file := range files {
		if _, seen := r.verified.Load(file.object()); seen || oids[file.object()] != "" {
			continue
		}
		content := &limitedWriter{limit: gitrepo.MaxPointer}
		_, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdout = content }, "cat-file", "blob", file.object())
		if oid := gitrepo.PointedTo(content.kept.Bytes()); err == nil && oid != "" {
			oids[file.object()] = oid
			fmt.Fprintf(&tree, "100644 blob %s\t%[1]s\n", file.object())
		}
	}
	if len(oids) == 0 {
		return nil, ctx.Err()
	}
	failure := r.download(ctx, tree.String(), dir)
	lacking := failure != nil && (strings.Contains(failure.Error(), "[404]") || strings.Contains(failure.Error(), "remote missing object"))
	for _, file := range files {
		if oid := oids[file.object()]; oid == "" {
			continue
		} else if _, err := os.Stat(filepath.Join(dir, gitrepo.LFSPath(oid))); err == nil {
			r.verified.Store(file.object(), nil)
		} else if lacking {
			hollow = append(hollow, file.path)
		}
	}
	return hollow, ctx.Err()
}

// trackedByLFS tells LFS files from texts that only look like pointers.
func (r *repository) trackedByLFS(ctx context.Context, commit string, files []entry, index string) ([]entry, error) {
	var paths strings.Builder
	for _, file := range files {
		paths.WriteString(file.path + "\x00")
	}
	inIndex := func(cmd *exec.Cmd) {
		cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_INDEX_FILE="+index), strings.NewReader(paths.String())
	}
	if _, err := r.gitWith(ctx, inIndex, "read-tree", commit); err != nil {
		return nil, err
	}
	out, err := r.gitWith(ctx, inIndex, "check-attr", "--cached", "-z", "--stdin", "filter")
	tracked := map[string]bool{}
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		tracked[answer[0]] = len(answer) == 3 && answer[2] == "lfs"
	}
	return slices.DeleteFunc(slices.Clone(files), func(file entry) bool { return !tracked[file.path] }), err
}

// download fetches into dir the content of the pointers that a listing for mktree names. git-lfs has no way only to ask.
func (r *repository) download(ctx context.Context, listing, dir string) error {
	tree, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdin = strings.NewReader(listing) }, "mktree")
	if err != nil {
		return err
	}
	commit, err := r.scratchCommit(ctx, tree)
	if err != nil {
		return err
	}
	// A repository of its own keeps the content out of the mirror, and has no branch whose .lfsconfig git-lfs would obey.
	inDir := func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "GIT_DIR="+dir)
		// The content may lie on another host, which must not get the password.
		if address := gitrepo.ParseAddress(r.url); r.password != nil {
			cmd.Env = append(cmd.Env, "GIT_CONFIG_KEY_0=http."+address.Scheme+"://"+address.Host+"/.extraHeader")
		}
	}
	if _, err := r.gitWith(ctx, inDir, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(filepath.Join(r.dir, "objects")), 0o600); err != nil {
		return err
	}
	_, err = r.gitWith(ctx, inDir, append(gitrepo.LFSOptions(r.url), "-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "lfs", "fetch", "origin", commit)...)
	return err
}
