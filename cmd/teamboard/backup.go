package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/server"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Write the database and the files to one zip archive, while the server runs",
		Args: cobra.ExactArgs(1), PreRunE: applyVariables,
	}
	var config server.Config
	store := storageFlags(cmd.Flags(), &config)
	force := forceFlag(cmd, "Replace FILE if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "-" && isatty.IsTerminal(os.Stdout.Fd()) {
			return envflag.Usagef("an archive cannot go to a terminal; name a file, or redirect the output")
		}
		return store.visit(cmd.Context(), func(ctx context.Context) error {
			summary, err := writeBackup(ctx, cmd, config, args[0], *force)
			if err == nil && len(summary.Missing) > 0 {
				err = fmt.Errorf("the archive lacks %d files that are not in the file store; check --data and the S3 settings. Their checksums begin: %s",
					len(summary.Missing), strings.Join(summary.Missing[:min(3, len(summary.Missing))], ", "))
			}
			return err
		})
	}
	return cmd
}

// writeBackup keeps the archive private: it holds password hashes and every project.
func writeBackup(ctx context.Context, cmd *cobra.Command, config server.Config, path string, force bool) (summary server.BackupSummary, err error) {
	write := func(w io.Writer) (err error) {
		summary, err = server.Backup(ctx, config, w)
		return err
	}
	place := path
	if path == "-" {
		place, err = "standard output", write(cmd.OutOrStdout())
	} else {
		err = cli.WriteFile(path, force, 0o600, write)
	}
	if err == nil {
		cmd.PrintErrf("Saved %s to %s.\n", describe(summary), place)
		recordBackup(slog.Default(), config.DataDir, path, summary)
	}
	return summary, err
}

// recordBackup writes last-backup, from which `teamboard doctor` learns when the board was last saved whole.
// The archive is good even if this fails.
func recordBackup(log *slog.Logger, dataDir, path string, summary server.BackupSummary) {
	if len(summary.Missing) > 0 {
		return
	}
	var err error
	if path != "-" {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		record := map[string]string{"at": summary.Created.UTC().Format(time.RFC3339), "path": path}
		err = writeJSON(filepath.Join(dataDir, "last-backup"), record)
	}
	if err != nil {
		log.Warn("the backup is whole, but its time was not recorded", "error", err)
	}
}

// writeJSON replaces a file whole. The server's user can read it even if root wrote it; the data directory keeps others out.
func writeJSON(path string, value any) error {
	if err := cli.WriteFile(path, true, 0o644, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }); err != nil {
		return err
	}
	return os.Chmod(path, 0o644) // whatever the umask
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Restore a backup, while the server is stopped",
		Args: cobra.ExactArgs(1), PreRunE: applyVariables,
	}
	var config server.Config
	store := storageFlags(cmd.Flags(), &config)
	force := forceFlag(cmd, "Replace the board that is there, after saving it in the data directory")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(store.resolve(), checkOwner(config.DataDir)); err != nil {
			return err
		}
		return store.open(cmd.Context(), slog.Default(), func(ctx context.Context) error {
			summary, err := server.Restore(ctx, config, args[0], func() error {
				if !*force {
					return fmt.Errorf("this database already holds a board; restore into a new --data, or add --force to save it in %s and replace it", config.DataDir)
				}
				name := "before-restore-" + time.Now().Format("20060102-150405") + ".zip"
				_, err := writeBackup(ctx, cmd, config, filepath.Join(config.DataDir, name), false)
				return err
			})
			if err == nil {
				cmd.PrintErrf("Restored %s, as of %s.\n", describe(summary), summary.Created.Local().Format(time.DateTime))
			}
			return err
		})
	}
	return cmd
}

// checkOwner keeps root from restoring files that the server's own user could not read.
func checkOwner(dataDir string) error {
	if info, err := os.Stat(dataDir); err == nil && os.Geteuid() == 0 {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
			return fmt.Errorf("%s belongs to another user; restore as that user: sudo -u '#%d' teamboard restore FILE", dataDir, owner.Uid)
		}
	}
	return nil
}

// forceFlag must be typed: no variable left in an environment may overwrite data.
func forceFlag(cmd *cobra.Command, usage string) *bool {
	force := cmd.Flags().Bool("force", false, usage)
	cmd.Flags().Lookup("force").Changed = true
	return force
}

func describe(summary server.BackupSummary) string {
	return fmt.Sprintf("%d tasks, %d events and %d files", summary.Tasks, summary.Events, summary.Files)
}
