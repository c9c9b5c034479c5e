package store_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// bouncer puts PgBouncer, in session mode, in front of a database, and returns the address to use in its place.
func bouncer(t *testing.T, database string) string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(t, err, "this test needs PgBouncer")
	target, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	// The test's own directory is too long for a socket, and closed to another user.
	dir, err := os.MkdirTemp("/tmp", "teamboard-bouncer-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	login := fmt.Sprintf("host='%s' port=%d dbname=%s user=%s", target.Host, target.Port, target.Database, target.User)
	if target.Password != "" {
		login += " password='" + target.Password + "'"
	}
	settings := filepath.Join(dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil,
		"[databases]\nboard = %s\n[pgbouncer]\npool_mode = session\ndefault_pool_size = 60\nauth_type = any\nunix_socket_dir = %s\nlisten_port = 6432\n", login, dir), 0o644))

	cmd := exec.Command(program, settings)
	if os.Geteuid() == 0 {
		// PgBouncer refuses root, and only PostgreSQL's user may reach a private cluster's socket.
		account := &syscall.Credential{Uid: 65534, Gid: 65534}
		if info, err := os.Stat(target.Host); err == nil {
			account.Uid, account.Gid = info.Sys().(*syscall.Stat_t).Uid, info.Sys().(*syscall.Stat_t).Gid
		}
		require.NoError(t, os.Chown(dir, int(account.Uid), int(account.Gid)))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	}
	output, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var log string
	for lines := bufio.NewScanner(output); !strings.Contains(log, "process up"); log += lines.Text() + "\n" {
		require.True(t, lines.Scan(), "PgBouncer ended:\n%s", log)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return "postgres:///board?port=6432&sslmode=disable&user=board&host=" + dir
}

func TestABoardWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	s := st.New(t, tb.On(bouncer(t, pgtest.NewDatabase(t, nil))))
	peer := s.Peer()
	_, work := gittest.Seeded(t)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: work.URL})})
	key, coder := s.Todo("WEB", "Merged", api.TaskFields{}).Key, s.Agent("coder")
	run := s.Take(coder, key)
	head := work.Commit(map[string]string{"a": "a"})
	work.Push(run.Git.Branch)
	st.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run), Result: "done", Branch: run.Git.Branch, Head: head})
	s.Judge(key, api.Approve)
	peer.WaitStatus(key, api.StatusDone)
	work.Git("merge-base", "--is-ancestor", head, work.Start("main"))

	var archive bytes.Buffer
	_, err := server.Backup(t.Context(), s.Config, &archive)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "backup")
	require.NoError(t, os.WriteFile(path, archive.Bytes(), 0o600))
	later := s.Todo("WEB", "After the backup", api.TaskFields{}).Key
	peer.Stop()
	restore := func() error {
		_, err := server.Restore(t.Context(), s.Config, path, func() error { return nil })
		return err
	}
	require.ErrorContains(t, restore(), "stop every server")
	s.Stop()
	require.NoError(t, restore())
	s.Restart()
	require.Equal(t, api.StatusDone, s.Task(key).Status)
	st.Refused(t, api.CodeNotFound, s.Owner, api.TaskGet, api.TaskInput{Task: later})
	s.Take(coder, s.Todo("WEB", "After the restore", api.TaskFields{}).Key)
}
