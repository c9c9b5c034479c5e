package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"uix.su/teamboard/internal/envflag"
	"uix.su/teamboard/internal/postgres"
	"uix.su/teamboard/server"
)

// storage says where a board lives. Every command that opens one has these flags.
type storage struct {
	config  *server.Config
	cluster postgres.Config
	// upgradeBackups is where a private database is saved before it is migrated, if not in the data directory.
	upgradeBackups string
}

func storageFlags(flags *pflag.FlagSet, config *server.Config) *storage {
	s := &storage{config: config}
	flags.StringVar(&config.DataDir, "data", defaultDataDir(), "The `directory` of files, repository mirrors and the private database")
	flags.StringVar(&config.DatabaseURL, "database-url", "", "A PostgreSQL `URL`; without one, a private database runs in the data directory")
	flags.StringVar(&s.cluster.Bin, "postgres-bin", "", "The `directory` of the PostgreSQL programs for the private database")
	flags.StringVar(&s.cluster.Mirror, "postgres-mirror", "", "The `URL` to fetch PostgreSQL from when it is not installed")
	flags.StringVar(&s.upgradeBackups, "upgrade-backups", "", "The `directory` in which the private database is saved before an upgrade (default the data directory)")
	flags.StringVar(&config.S3.URL, "s3-url", "", "Keep files at this S3 `URL`, with TEAMBOARD_S3_ACCESS_KEY and TEAMBOARD_S3_SECRET_KEY")
	flags.StringVar(&config.S3.Bucket, "s3-bucket", "", "The bucket's `name`")
	flags.StringVar(&config.S3.Region, "s3-region", "", "The bucket's `region`")
	return s
}

func defaultDataDir() string {
	home, err := os.UserHomeDir()
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case os.Geteuid() == 0 || err != nil:
		return "/var/lib/teamboard"
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "teamboard")
	}
	return filepath.Join(home, ".local", "share", "teamboard")
}

// resolve completes the configuration, and touches nothing.
func (s *storage) resolve() (err error) {
	if s.config.DataDir == "" {
		return envflag.Usagef("--data must name a directory")
	}
	if s.config.DataDir, err = filepath.Abs(s.config.DataDir); err != nil {
		return err
	}
	s.cluster.Dir = filepath.Join(s.config.DataDir, "postgres")
	return readSecrets(map[string]*string{
		"TEAMBOARD_S3_ACCESS_KEY": &s.config.S3.AccessKey, "TEAMBOARD_S3_SECRET_KEY": &s.config.S3.SecretKey,
	})
}

// own is open for a command that will migrate the database. A private one is saved first.
func (s *storage) own(ctx context.Context, log *slog.Logger, use func(context.Context) error) error {
	private := s.config.DatabaseURL == ""
	return s.open(ctx, log, func(ctx context.Context) error {
		if private {
			if err := s.saveBeforeUpgrade(ctx, log); err != nil {
				return err
			}
		}
		return use(ctx)
	})
}

// open runs use with the database to itself: it starts the private one, unless a URL was given.
func (s *storage) open(ctx context.Context, log *slog.Logger, use func(context.Context) error) error {
	err := os.MkdirAll(s.config.DataDir, 0o700)
	if err == nil && errors.Is(unix.Access(s.config.DataDir, unix.W_OK), unix.EROFS) && s.config.DatabaseURL == "" {
		err = fmt.Errorf("%s: %w", s.config.DataDir, unix.EROFS)
	}
	if err != nil {
		return fmt.Errorf("%w; choose another directory with --data%s", err, strings.TrimRight("\n"+folderAdvice(s.config.DataDir, err, ""), "\n"))
	}
	if s.config.DatabaseURL != "" {
		return use(ctx)
	}
	s.cluster.Log = log
	cluster, err := postgres.Start(ctx, s.cluster)
	if err != nil {
		return err
	}
	s.config.DatabaseURL = cluster.URL()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-cluster.Done()
		cancel()
	}()
	err = use(ctx)
	select {
	case <-cluster.Done():
		err = errors.Join(cluster.Err(), err)
	default:
	}
	return errors.Join(err, cluster.Stop())
}

// folderAdvice says how to mend a folder that could not be written, if the cause is not one that the caller expects.
func folderAdvice(dir string, cause error, otherwise string) string {
	switch {
	case errors.Is(cause, unix.EROFS):
		return "Under systemd, the unit must allow the folder. " + allowWriting(dir)
	case errors.Is(cause, fs.ErrPermission):
		return "Let the server's user write in " + dir + ". Under systemd, it must also lie outside /home, and be in the unit's ReadWritePaths=."
	}
	return otherwise
}

// visit runs use on an existing board, beside its server if one is running.
func (s *storage) visit(ctx context.Context, use func(context.Context) error) error {
	if err := s.resolve(); err != nil {
		return err
	}
	if s.config.DatabaseURL != "" {
		return use(ctx)
	}
	if !postgres.Exists(s.cluster.Dir) {
		return fmt.Errorf("there is no board in %s; give the --data or TEAMBOARD_DATABASE_URL that the server has", s.config.DataDir)
	}
	// A server holds the directory before its database answers, as when a boot starts it together with a missed backup.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if url, running := postgres.Running(s.cluster.Dir); running {
			s.config.DatabaseURL = url
			return use(ctx)
		}
		err := s.open(ctx, slog.Default(), use)
		if !errors.Is(err, postgres.ErrInUse) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func readSecrets(variables map[string]*string) (err error) {
	for variable, into := range variables {
		if *into, err = envflag.Secret(variable); err != nil {
			return err
		}
	}
	return nil
}
