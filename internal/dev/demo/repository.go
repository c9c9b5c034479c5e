package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

func (b *board) repository() string { return filepath.Join(b.dir, "bookshop.git") }

func (b *board) makeRepository(ctx context.Context) error {
	if err := runGit(ctx, b.dir, "init", "--bare", "--initial-branch=main", b.repository()); err != nil {
		return err
	}
	return b.commit(ctx, "base", "Open the shop")
}

// commit pushes a folder of the sample to main, as the owner.
func (b *board) commit(ctx context.Context, folder, message string) error {
	files, err := fs.Sub(sample, "sample/"+folder)
	if err != nil {
		return err
	}
	work := filepath.Join(b.dir, "owner-"+folder)
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	repository := []string{"--git-dir", b.repository(), "--work-tree", ".", "-c", "user.name=owner", "-c", "user.email=owner@example.com"}
	// The owner may have merged something meanwhile. In an empty repository this does nothing.
	if err := runGit(ctx, work, append(repository, "reset", "--quiet")...); err != nil {
		return err
	}
	if err := runGit(ctx, work, append(repository, "add", "--ignore-removal", ".")...); err != nil {
		return err
	}
	return runGit(ctx, work, append(repository, "commit", "-m", message)...)
}

func runGit(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("write the sample repository with git: %w: %s", err, out)
	}
	return nil
}
