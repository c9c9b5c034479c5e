package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// TestMain doubles as a program that holds a cluster until it is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv("HOLD_CLUSTER")
	if dir == "" {
		os.Exit(m.Run())
	}
	cluster, err := Start(context.Background(), Config{Dir: dir, Throwaway: true})
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(cluster.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = cluster.Stop()
}

func TestClusterKeepsItsDataUnderALongPrivatePath(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("длинное имя, ", 8), "it's $here")
	first := start(t, dir)
	require.Equal(t, "true", query(t, first.URL(), "select ('Я' ilike 'я')::text"))
	require.Empty(t, query(t, first.URL(), "show listen_addresses"))
	info, err := os.Stat(first.socket)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	remember(t, first.URL())

	_, err = Start(t.Context(), Config{Dir: dir})
	require.ErrorIs(t, err, ErrInUse)
	found, running := Running(dir)
	require.True(t, running, "a refused start leaves the first cluster alone")
	require.Equal(t, first.URL(), found)

	require.NoError(t, first.Stop())
	require.NoDirExists(t, first.socket)
	_, running = Running(dir)
	require.False(t, running)
	requireRemembered(t, start(t, dir).URL())
}

func TestClusterStartsAfterItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	crashes := []func(owner, postmaster int){
		func(owner, _ int) { require.NoError(t, syscall.Kill(owner, syscall.SIGKILL)) },
		func(owner, postmaster int) {
			require.NoError(t, syscall.Kill(-postmaster, syscall.SIGKILL))
			require.NoError(t, syscall.Kill(owner, syscall.SIGKILL))
			// As after a reboot, the recorded process id now belongs to something else.
			path := filepath.Join(dir, "data", "postmaster.pid")
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			_, rest, _ := strings.Cut(string(text), "\n")
			require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n%s", os.Getpid(), rest), 0o600))
		},
	}
	for i, crash := range crashes {
		owner, url := hold(t, dir)
		if i == 0 {
			remember(t, url)
		}
		postmaster, _ := readPidFile(filepath.Join(dir, "data", "postmaster.pid"))
		require.Positive(t, postmaster)
		crash(owner.Process.Pid, postmaster)
		require.Error(t, owner.Wait())

		cluster := start(t, dir)
		requireRemembered(t, cluster.URL())
		require.NoError(t, cluster.Stop())
	}
}

func TestClusterDiesWithItsOwner(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	owner, _ := hold(t, dir)
	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())

	lock, err := os.Open(filepath.Join(dir, "processes.lock"))
	require.NoError(t, err)
	defer lock.Close()
	require.NoError(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX), "this returns once every PostgreSQL process has ended")
	require.NoFileExists(t, filepath.Join(dir, "data", "postmaster.pid"), "the shutdown was clean")
	(&Cluster{dir: dir}).removeSocketDir()
}

func TestClusterRefusesDataThatItCannotRead(t *testing.T) {
	t.Parallel()
	for name, advice := range map[string]string{"PG_VERSION": "install PostgreSQL 12", "notes.txt": "no readable PG_VERSION"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "data", name)
		require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("12\n"), 0o600))

		_, err := Start(t.Context(), Config{Dir: dir})
		require.ErrorContains(t, err, advice)
		require.FileExists(t, path)
	}
}

func start(t *testing.T, dir string) *Cluster {
	t.Helper()
	cluster, err := Start(t.Context(), Config{Dir: dir, Throwaway: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cluster.Stop()) })
	return cluster
}

func hold(t *testing.T, dir string) (owner *exec.Cmd, url string) {
	t.Helper()
	owner = exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), "HOLD_CLUSTER="+dir)
	_, err := owner.StdinPipe()
	require.NoError(t, err)
	output, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "postgres://")
	return owner, strings.TrimSpace(line)
}

func remember(t *testing.T, url string) {
	t.Helper()
	query(t, url, "create table memory as select 'kept' as word")
}

func requireRemembered(t *testing.T, url string) {
	t.Helper()
	require.Equal(t, "kept", query(t, url, "select word from memory"))
}

func query(t *testing.T, url, statement string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, err := conn.Query(t.Context(), statement)
	require.NoError(t, err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return strings.Join(values, "")
}
