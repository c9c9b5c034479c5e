package main

import (
	"archive/zip"
	"database/sql"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/postgres"
	"uix.su/teamboard/migrations"
)

// firstSchema is that of the first release.
const firstSchema = 7

func TestAnUpgradeIsPrecededByOneBackup(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	p := newProgram(t, "TEAMBOARD_DATA="+data)
	// With a table missing the backup fails, and with one in its way a late migration does.
	alter(t, data, firstSchema, `insert into members (name, kind, level) values ('veteran', 'agent', 'worker');
		create table base_tips (); alter table files rename to hidden`)

	said := p.run(1, "serve")
	require.Contains(t, said, "the upgrade has not begun")
	require.Contains(t, said, "--upgrade-backups")
	require.Empty(t, upgradeBackups(t, data), "a failed backup leaves nothing")
	require.NoFileExists(t, filepath.Join(data, "last-backup"))
	require.EqualValues(t, firstSchema, alter(t, data, 0, "alter table hidden rename to files"))

	require.NoError(t, os.WriteFile(filepath.Join(data, upgradeBackupPrefix+"killed.zip.1.partial"), nil, 0o600))
	said = p.run(1, "serve")
	require.Contains(t, said, "migrate the database")
	saved := upgradeBackups(t, data)
	require.Len(t, saved, 1)
	require.Contains(t, said, saved[0])
	require.Equal(t, saved[0], recordedBackup(t, data))
	archive, err := os.ReadFile(saved[0])
	require.NoError(t, err)

	require.Contains(t, p.run(1, "serve"), saved[0], "a half-migrated board still names the backup that leads back")
	require.Greater(t, alter(t, data, 0, "drop table base_tips"), int64(firstSchema))
	terminate(t, p.serve().Cmd)
	terminate(t, p.serve().Cmd)
	require.Equal(t, saved, upgradeBackups(t, data), "neither a later attempt nor a current database makes another")
	unchanged, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	require.Equal(t, archive, unchanged)
	require.Equal(t, firstSchema, schemaOfArchive(t, saved[0]))
}

func TestTheBackupOfAnUpgradeCanGoElsewhere(t *testing.T) {
	t.Parallel()
	data, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "new [folder]")
	alter(t, data, firstSchema, "insert into members (name, kind, level) values ('veteran', 'agent', 'worker')")
	terminate(t, newProgram(t, "TEAMBOARD_DATA="+data).serve("--upgrade-backups", elsewhere).Cmd)
	require.Empty(t, upgradeBackups(t, data))
	require.Equal(t, []string{recordedBackup(t, data)}, upgradeBackups(t, elsewhere))
}

func TestOnlyServeUpgradesABoard(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	alter(t, data, firstSchema, "insert into members (name, kind, level) values ('veteran', 'human', 'owner')")
	require.Contains(t, newProgram(t, "TEAMBOARD_DATA="+data).run(1, "login-link"), "has not been upgraded yet")
	require.EqualValues(t, firstSchema, alter(t, data, 0, ""))
}

func TestAnInterruptedFirstStartNeedsNoBackup(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	alter(t, data, 2, "")
	terminate(t, newProgram(t, "TEAMBOARD_DATA="+data).serve().Cmd)
	require.Empty(t, upgradeBackups(t, data))
}

func TestOnlyAnUnusedBoardContinuesAnUpgrade(t *testing.T) {
	earlier := upgrade{From: 7, To: 30, Epoch: "a", Seq: 100}
	for name, c := range map[string]struct {
		now  upgrade
		want bool
	}{
		"the first step failed":           {upgrade{From: 7, To: 30, Epoch: "a", Seq: 100}, true},
		"a mended build goes on":          {upgrade{From: 19, To: 31, Epoch: "a", Seq: 100}, true},
		"the old release ran meanwhile":   {upgrade{From: 7, To: 30, Epoch: "a", Seq: 101}, false},
		"the backup was restored":         {upgrade{From: 7, To: 30, Epoch: "b", Seq: 100}, false},
		"the next upgrade of an idle one": {upgrade{From: 30, To: 40, Epoch: "a", Seq: 100}, false},
	} {
		require.Equal(t, c.want, c.now.continues(earlier), name)
	}
}

func TestEveryWholeBackupIsRecorded(t *testing.T) {
	t.Parallel()
	data, archive := t.TempDir(), filepath.Join(t.TempDir(), "board.zip")
	p := newProgram(t, withOwner, "TEAMBOARD_DATA="+data)
	p.serve()
	require.Empty(t, upgradeBackups(t, data), "a new board has nothing to save")
	require.NoFileExists(t, filepath.Join(data, "last-backup"))

	p.run(0, "backup", strings.TrimPrefix(archive, "/")) // The program runs in the root.
	require.Equal(t, archive, recordedBackup(t, data))
	p.run(0, "backup", "-")
	require.Equal(t, "-", recordedBackup(t, data))
	p.run(1, "backup", archive)
	require.Equal(t, "-", recordedBackup(t, data), "a refused backup is not recorded")
}

func TestABackupWaitsForAServerThatIsStarting(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	alter(t, data, firstSchema, "")
	// This is what a server holds before its database answers.
	lock, err := os.Open(filepath.Join(data, "postgres", "owner.lock"))
	require.NoError(t, err)
	require.NoError(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	time.AfterFunc(time.Second, func() { _ = lock.Close() })
	require.Contains(t, newProgram(t, "TEAMBOARD_DATA="+data).run(0, "backup", filepath.Join(t.TempDir(), "board.zip")), "Saved 0 tasks")
}

// alter runs statements on a stopped private database, after migrating it to a schema unless that is 0. It returns the schema.
func alter(t *testing.T, data string, schema int64, statements string) int64 {
	t.Helper()
	cluster, err := postgres.Start(t.Context(), postgres.Config{Dir: filepath.Join(data, "postgres"), Throwaway: true})
	require.NoError(t, err)
	defer func() { require.NoError(t, cluster.Stop()) }()
	config, err := pgx.ParseConfig(cluster.URL())
	require.NoError(t, err)
	db := sql.OpenDB(stdlib.GetConnector(*config))
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	require.NoError(t, err)
	if schema > 0 {
		_, err = provider.UpTo(t.Context(), schema)
		require.NoError(t, err)
	}
	_, err = db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
	schema, err = provider.GetDBVersion(t.Context())
	require.NoError(t, err)
	return schema
}

func upgradeBackups(t *testing.T, dir string) (paths []string) {
	t.Helper()
	names, err := fs.Glob(os.DirFS(dir), upgradeBackupPrefix+"*")
	require.NoError(t, err)
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// recordedBackup returns the path in last-backup.
func recordedBackup(t *testing.T, data string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(data, "last-backup"))
	require.NoError(t, err)
	var record map[string]string
	require.NoError(t, json.Unmarshal(text, &record))
	require.Len(t, record, 2)
	at, err := time.Parse(time.RFC3339, record["at"])
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), at, time.Hour)
	return record["path"]
}

func schemaOfArchive(t *testing.T, path string) int {
	t.Helper()
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	text, err := fs.ReadFile(archive, "manifest.json")
	require.NoError(t, err)
	var manifest struct{ Schema int }
	require.NoError(t, json.Unmarshal(text, &manifest))
	return manifest.Schema
}
