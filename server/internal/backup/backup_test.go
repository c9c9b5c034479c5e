package backup_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/migrations"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestABackupUnderLoadIsOneMoment(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	var writers errgroup.Group
	writing, stop := context.WithCancel(t.Context())
	for writer := range 4 {
		writers.Go(func() (err error) {
			for i := 0; err == nil && writing.Err() == nil; i++ {
				name := fmt.Sprintf("%d-%d", writer, i)
				_, err = s.Owner.Upload(t.Context(), "WEB", name, strings.NewReader(name), client.UploadOptions{})
				if err == nil {
					_, err = api.TaskCreate.Call(t.Context(), s.Owner, api.TaskCreateInput{Project: "WEB", Title: name})
				}
			}
			return err
		})
	}
	s.WaitEvent(func(e api.Event) bool { return e.Task == "WEB-8" })
	path, summary := save(t, s.Config)
	stop()
	require.NoError(t, writers.Wait())

	restored := revive(t, path, nil)
	created := restored.Events(api.EventTaskCreated)
	require.EqualValues(t, summary.Tasks, len(created), "every task has its event")
	for _, event := range created {
		task := restored.Task(event.Task)
		require.Equal(t, task.Title, download(t, restored, task.Title), "what was uploaded before a task is there too")
	}
	require.Equal(t, s.Events()[:summary.Events], restored.Events()[:summary.Events])
	next := restored.Todo("WEB", "After the restore", api.TaskFields{})
	for _, event := range created {
		require.NotEqual(t, event.Task, next.Key)
	}
}

func TestARestoreMakesClientsResync(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Todo("WEB", "Kept", api.TaskFields{})
	path, _ := save(t, s.Config)
	s.Project("APP", api.ProjectFields{})
	s.Todo("APP", "Lost", api.TaskFields{})
	late := s.Agent("late")

	ctx, cancel := context.WithTimeout(t.Context(), servertest.Patience)
	defer cancel()
	socket, err := s.Owner.Dial(ctx, client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{Types: []api.EventType{api.EventTaskCreated}})
	require.NoError(t, err)

	_, err = server.Restore(ctx, s.Config, path, func() error { return nil })
	require.ErrorContains(t, err, "stop every server")
	s.Stop()
	declined := errors.New("declined")
	_, err = server.Restore(ctx, s.Config, path, func() error { return declined })
	require.ErrorIs(t, err, declined)
	_, err = server.Restore(ctx, s.Config, path, func() error { return nil })
	require.NoError(t, err)
	s.Restart()

	_, err = events.Next(ctx)
	require.Equal(t, api.CodeResync, api.CodeOf(err), err)
	require.Equal(t, "Kept", s.Task("WEB-1").Title)
	servertest.Refused(t, api.CodeUnauthenticated, late, api.MemberMe, api.Empty{})
	s.Project("APP", api.ProjectFields{})
	s.Todo("APP", "New", api.TaskFields{})
	event, err := events.Next(ctx)
	require.NoError(t, err)
	require.Equal(t, []string{"APP-1", "New"}, []string{event.Task, event.Data.Task.Title})
}

func TestARestoreKeepsProfilesAndModels(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	plain, coder := s.Agent("plain"), s.Agent("coder")
	servertest.Do(t, coder, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Profiles: api.Set([]string{"strong"})})
	hard := api.TaskFields{Profile: api.Set("strong")}
	run, agent := s.Take(coder, s.Todo("WEB", "Begun", hard).Key), &api.RunAgent{Program: "claude", Model: "opus", RunnerVersion: "v2"}
	servertest.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: api.RunWrite{Run: run.ID}, Entries: []api.Entry{}, Agent: agent})
	s.Submit(coder, run)
	waiting := s.Todo("WEB", "Waiting", hard).Key
	path, _ := save(t, s.Config)
	s.Stop()
	_, err := server.Restore(t.Context(), s.Config, path, func() error { return nil })
	require.NoError(t, err)
	s.Restart()

	require.Equal(t, agent, servertest.Do(t, s.Owner, api.RunList, api.RunListInput{Task: run.Task}).Items[0].Agent)
	require.Nil(t, servertest.Do(t, plain, api.TaskTake, api.TaskTakeInput{}).Task)
	taken := servertest.Do(t, coder, api.TaskTake, api.TaskTakeInput{}).Task
	require.Equal(t, []string{waiting, "strong"}, []string{taken.Key, taken.Profile})
}

func TestADamagedArchiveChangesNothing(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	upload(t, s, "plan.md", "The plan")
	path, _ := save(t, s.Config)
	s.Todo("WEB", "Made later", api.TaskFields{})
	s.Stop()

	newer := regexp.MustCompile(`"schema":\d+`)
	for want, damaged := range map[string]string{
		"is damaged":         rewrite(t, path, "files/", func([]byte) []byte { return []byte("Another plan") }),
		"table projects":     rewrite(t, path, "tables/projects", func(rows []byte) []byte { return append(rows, rows...) }),
		"a newer Team Board": rewrite(t, path, "manifest.json", func(m []byte) []byte { return newer.ReplaceAll(m, []byte(`"schema":99999`)) }),
		"not a Team Board":   rewrite(t, path, "manifest.json", func([]byte) []byte { return []byte("{}") }),
		"not a whole":        "backup_test.go",
	} {
		_, err := server.Restore(t.Context(), s.Config, damaged, func() error { return nil })
		require.ErrorContains(t, err, want)
	}
	s.Restart()
	require.Equal(t, "Made later", s.Task("WEB-1").Title)
	require.Equal(t, "The plan", download(t, s, "plan.md"))
}

func TestABackupNamesLostContent(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	file := upload(t, s, "plan.md", "The plan")
	elsewhere := s.Config
	elsewhere.DataDir = t.TempDir()

	_, summary := save(t, elsewhere)
	require.Equal(t, []string{file.SHA256}, summary.Missing)
}

func TestAnArchiveOfAnOlderSchemaIsMigrated(t *testing.T) {
	t.Parallel()
	old := server.Config{DataDir: t.TempDir(), DatabaseURL: pgtest.NewDatabase(t, nil)}
	config, err := pgx.ParseConfig(old.DatabaseURL)
	require.NoError(t, err)
	db := stdlib.OpenDB(*config)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	require.NoError(t, err)
	_, err = db.Exec(`insert into members (name, kind, level, capabilities) values ('veteran', 'agent', 'worker', '{go}');
		create table another_programs (id int)`)
	require.NoError(t, err)

	path, _ := save(t, old)
	veteran := servertest.Do(t, revive(t, path, nil).Owner, api.MemberGet, api.MemberInput{Member: "veteran"})
	require.Equal(t, []string{"go"}, veteran.Capabilities)
}

func save(t *testing.T, config server.Config) (string, server.BackupSummary) {
	t.Helper()
	var archive bytes.Buffer
	summary, err := server.Backup(t.Context(), config, &archive)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "backup.zip")
	require.NoError(t, os.WriteFile(path, archive.Bytes(), 0o600))
	return path, summary
}

// revive restores into an empty database and file store, and serves them.
func revive(t *testing.T, path string, bucket *server.S3) *servertest.Server {
	t.Helper()
	return servertest.New(t, func(config *server.Config) {
		config.DatabaseURL = pgtest.NewDatabase(t, nil)
		if bucket != nil {
			config.S3 = *bucket
		}
		_, err := server.Restore(t.Context(), *config, path, func() error { return errors.New("the database should be empty") })
		require.NoError(t, err)
	})
}

// rewrite copies an archive, changing the entries whose names begin with prefix.
func rewrite(t *testing.T, path, prefix string, change func([]byte) []byte) string {
	t.Helper()
	source, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer source.Close()
	file, err := os.Create(filepath.Join(t.TempDir(), "changed.zip"))
	require.NoError(t, err)
	changed := zip.NewWriter(file)
	for _, entry := range source.File {
		content, err := fs.ReadFile(source, entry.Name)
		require.NoError(t, err)
		if strings.HasPrefix(entry.Name, prefix) {
			content = change(content)
		}
		w, err := changed.Create(entry.Name)
		require.NoError(t, err)
		_, err = w.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(changed.Close(), file.Close()))
	return file.Name()
}

func upload(t *testing.T, s *servertest.Server, path, text string) api.File {
	t.Helper()
	file, err := s.Owner.Upload(t.Context(), "WEB", path, strings.NewReader(text), client.UploadOptions{})
	require.NoError(t, err)
	return file
}

func download(t *testing.T, s *servertest.Server, path string) string {
	t.Helper()
	content, err := s.Owner.Download(t.Context(), "WEB", path, client.DownloadOptions{})
	require.NoError(t, err)
	defer content.Close()
	text, err := io.ReadAll(content)
	require.NoError(t, err)
	return string(text)
}
