package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

func checkoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "checkout TASK [FOLDER]", Short: "Put a task's submitted revision into a worktree of the current clone", Args: cobra.RangeArgs(1, 2),
		Long: "Put a task's submitted revision into a worktree of the current clone, and print its folder.\n" +
			"That lies beside the clone unless you name one. Repeat the command to get a later revision.",
	}
	remote := cmd.Flags().String("remote", "origin", "The clone's remote for the project's repository")
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
		ctx := cmd.Context()
		task, err := api.TaskGet.Call(ctx, c, api.TaskInput{Task: args[0]})
		if err != nil {
			return err
		}
		if task.MR == nil {
			return fmt.Errorf("%s has submitted no commits", task.Key)
		}
		clone, err := git(ctx, "", "rev-parse", "--path-format=absolute", "--git-common-dir")
		if err != nil {
			return fmt.Errorf("run this inside your clone of the repository of %s: %w", task.Project, err)
		}
		folder := strings.TrimSuffix(strings.TrimSuffix(clone, "/.git"), ".git") + "-" + task.Key
		if len(args) == 2 {
			if folder, err = filepath.Abs(args[1]); err != nil {
				return err
			}
		}
		// After a squash only the merge's commit is left.
		commit := cmp.Or(task.MR.MergeCommit, task.MR.Head)
		if err := fetchCommit(ctx, *remote, commit); err != nil {
			return fmt.Errorf("cannot fetch %s from %s; is this a clone of the repository of %s? %w", task.Key, *remote, task.Project, err)
		}
		if err := placeWorktree(ctx, clone, folder, commit); err != nil {
			return err
		}
		cmd.PrintErrf("%s is checked out at %.10s.\n", task.Key, commit)
		_, err = fmt.Fprintln(cmd.OutOrStdout(), folder)
		return err
	})
	return cmd
}

func fetchCommit(ctx context.Context, remote, commit string) error {
	if _, err := git(ctx, "", "cat-file", "-e", "--end-of-options", commit+"^{commit}"); err == nil {
		return nil
	}
	_, err := git(ctx, "", "fetch", "--quiet", "--end-of-options", remote, commit)
	return err
}

// placeWorktree makes the worktree, or moves one that an earlier call made. Git keeps what was edited there, or refuses.
func placeWorktree(ctx context.Context, clone, folder, commit string) error {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err != nil {
		// One --force takes over the record of a worktree whose folder was deleted, and overwrites nothing.
		_, err = git(ctx, "", "worktree", "add", "--quiet", "--force", "--detach", "--", folder, commit)
		return err
	}
	if owner, _ := git(ctx, folder, "rev-parse", "--path-format=absolute", "--git-common-dir"); owner != clone {
		return fmt.Errorf("%s belongs to another repository; name another folder", folder)
	}
	if branch, err := git(ctx, folder, "symbolic-ref", "--short", "HEAD"); err == nil {
		return fmt.Errorf("%s is on your branch %s; name another folder", folder, branch)
	}
	_, err := git(ctx, folder, "checkout", "--quiet", "--detach", commit)
	return err
}

// git runs no hook, since core.hooksPath may name a folder of the very revision that has yet to be reviewed.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], printable(cmp.Or(strings.TrimSpace(stderr.String()), err.Error())))
	}
	return strings.TrimSpace(string(out)), nil
}
