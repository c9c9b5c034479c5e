package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"uix.su/teamboard/internal/cli"
	"uix.su/teamboard/migrations"
	"uix.su/teamboard/server"
)

const upgradeBackupPrefix = "before-upgrade-"

// upgrade is a migration that a board needs. The latest one is noted in the data directory, with its backup.
type upgrade struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Epoch and Seq are the head of the board's log. They move when the board is used or restored, and never by a migration.
	Epoch  string `json:"epoch"`
	Seq    int64  `json:"seq"`
	Backup string `json:"backup"`
}

// continues reports whether u is the rest of an earlier attempt. Each migration commits by itself, so one that failed may
// have left a schema that the old release cannot read. Only the backup of the first attempt leads back.
func (u upgrade) continues(earlier upgrade) bool {
	return u.Epoch == earlier.Epoch && u.Seq == earlier.Seq && earlier.From <= u.From && u.From < earlier.To
}

// saveBeforeUpgrade backs up a board that this build is about to migrate, once however often the upgrade is tried.
// The archive has the old schema, so the release that wrote the board can restore it.
func (s *storage) saveBeforeUpgrade(ctx context.Context, log *slog.Logger) error {
	pending, err := pendingUpgrade(ctx, s.config.DatabaseURL)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if pending == nil {
		return nil
	}
	note := filepath.Join(s.config.DataDir, "last-upgrade")
	if earlier, ok := readUpgrade(note); ok && pending.continues(earlier) {
		pending.From, pending.Backup = earlier.From, earlier.Backup
	} else if pending.Backup, err = s.writeUpgradeBackup(ctx, log); err != nil {
		return fmt.Errorf("the upgrade has not begun, because the board could not be backed up first: %w\n"+
			"The database was not migrated. %s Or name another directory with --upgrade-backups, and start again", err,
			folderAdvice(cmp.Or(s.upgradeBackups, s.config.DataDir), err, "Make room for a copy of the database and the files."))
	} else if err = writeJSON(note, pending); err != nil {
		_ = os.Remove(pending.Backup) // Unnoted, it would be joined by another at every start.
	}
	// The names must be on the disk before the first migration is.
	if err := cmp.Or(err, syncDir(filepath.Dir(pending.Backup)), syncDir(s.config.DataDir)); err != nil {
		return fmt.Errorf("the upgrade has not begun, because its backup could not be recorded: %w", err)
	}
	log.Warn("upgrading the database; to go back, restore this backup with the earlier release",
		"backup", pending.Backup, "from", pending.From, "to", pending.To)
	return nil
}

// pendingUpgrade returns nil for a database that is current or newer, or that has no member yet and so nothing to lose.
func pendingUpgrade(ctx context.Context, databaseURL string) (*upgrade, error) {
	names, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return nil, err
	}
	var u upgrade
	if u.To, err = goose.NumericComponent(names[len(names)-1]); err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	var used bool
	if err := conn.QueryRow(ctx, "select to_regclass('log_head') is not null").Scan(&used); err != nil || !used {
		return nil, err
	}
	err = conn.QueryRow(ctx, "select (select max(version_id) from goose_db_version), epoch::text, seq, exists (select from members) from log_head").
		Scan(&u.From, &u.Epoch, &u.Seq, &used)
	if err != nil || !used || u.From >= u.To {
		return nil, err
	}
	return &u, nil
}

// readUpgrade returns the noted upgrade, if its backup is still there.
func readUpgrade(note string) (u upgrade, ok bool) {
	text, err := os.ReadFile(note)
	if err != nil || json.Unmarshal(text, &u) != nil {
		return u, false
	}
	_, err = os.Stat(u.Backup)
	return u, err == nil
}

func (s *storage) writeUpgradeBackup(ctx context.Context, log *slog.Logger) (path string, err error) {
	dir, err := filepath.Abs(cmp.Or(s.upgradeBackups, s.config.DataDir))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		// A server that was killed while it wrote has left this.
		if name := entry.Name(); strings.HasPrefix(name, upgradeBackupPrefix) && strings.HasSuffix(name, ".partial") {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
	log.Info("backing up the board before its upgrade", "into", dir)
	path = filepath.Join(dir, upgradeBackupPrefix+time.Now().Format("20060102-150405.000")+".zip")
	var summary server.BackupSummary
	err = cli.WriteFile(path, false, 0o600, func(w io.Writer) (err error) {
		summary, err = server.Backup(ctx, *s.config, w)
		return err
	})
	if err != nil {
		return "", err
	}
	// What the file store has lost, no later attempt would find, and a migration touches no file.
	if len(summary.Missing) > 0 {
		log.Warn("the backup lacks files that are not in the file store", "files", len(summary.Missing))
	}
	recordBackup(log, s.config.DataDir, path, summary)
	return path, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
