//go:build e2e

package faults

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
	"uix.su/teamboard/internal/postgres"
)

// world is two servers on one database, and the connections to them.
type world struct {
	t       *testing.T
	dir     string
	cluster *postgres.Cluster
	// databaseURL goes through a link, since the socket moves with each start.
	databaseURL string
	servers     [2]*rig.Server
	// spared keeps the first server from being killed.
	spared bool
	// base is the last event of the board's past, which the clients do not read.
	base int64

	mu    sync.Mutex
	links map[net.Conn]bool
}

// publicDir is a temporary folder that PostgreSQL's account can enter.
func publicDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "teamboard-faults-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func build(t *testing.T, flags ...string) string {
	program, err := rig.Build(t.Context(), publicDir(t), "teamboard", flags...)
	require.NoError(t, err)
	return program
}

// serverLog keeps the servers' output, and shows its end if the test fails.
func serverLog(t *testing.T) *os.File {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() {
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the servers' log ends:\n%s", text[max(0, len(text)-6000):])
		}
		require.NoError(t, log.Close())
	})
	return log
}

func newWorld(t *testing.T, program string, flags ...string) *world {
	w := &world{t: t, dir: publicDir(t), links: map[net.Conn]bool{}}
	w.startDatabase()
	t.Cleanup(func() { _ = w.cluster.Stop() })
	log := serverLog(t)
	for i := range w.servers {
		// The servers share their files, as they would a bucket.
		data := filepath.Join(w.dir, strconv.Itoa(i))
		require.NoError(t, errors.Join(os.MkdirAll(filepath.Join(w.dir, "files"), 0o700), os.Mkdir(data, 0o700), os.Symlink("../files", filepath.Join(data, "files"))))
		server, err := rig.Serve(t.Context(), log, []string{program}, append([]string{"--database-url", w.databaseURL,
			"--data", data, "--lease", "2s", "--heartbeat", "2s", "--reserve", "0", "--retry-backoff", "0"}, flags...)...)
		require.NoError(t, err)
		w.servers[i] = server
		t.Cleanup(func() { server.End(syscall.SIGKILL) })
	}
	return w
}

func (w *world) startDatabase() {
	var err error
	w.cluster, err = postgres.Start(context.Background(), postgres.Config{Dir: filepath.Join(w.dir, "postgres")})
	require.NoError(w.t, err)
	address, err := url.Parse(w.cluster.URL())
	require.NoError(w.t, err)
	query, link := address.Query(), filepath.Join(w.dir, "socket")
	require.NoError(w.t, os.RemoveAll(link))
	require.NoError(w.t, os.Symlink(query.Get("host"), link))
	query.Set("host", link)
	address.RawQuery = query.Encode()
	w.databaseURL = address.String()
}

// client reaches either server, as through a load balancer.
func (w *world) client(token string) *client.Client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, w.servers[rand.N(len(w.servers))].Address)
		if err == nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.links[conn] = true
		}
		return conn, err
	}
	return client.New(w.servers[0].URL(), token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: dial}}))
}

// faults are the ways to break the world. Each returns once it has been mended.
var faults = []func(*world, *rand.Rand){(*world).killServer, (*world).cutLinks, (*world).restartDatabase, (*world).killServer, (*world).cutLinks}

func (w *world) killServer(random *rand.Rand) {
	server := w.servers[random.IntN(len(w.servers))]
	if w.spared {
		server = w.servers[1]
	}
	server.End(syscall.SIGKILL)
	require.NoError(w.t, server.Restart(w.t.Context()))
}

func (w *world) cutLinks(random *rand.Rand) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for conn := range w.links {
		if random.IntN(2) == 0 {
			_ = conn.Close() // it may be closed already
			delete(w.links, conn)
		}
	}
}

// restartDatabase stops PostgreSQL, half of the time with no checkpoint, as in a crash.
func (w *world) restartDatabase(random *rand.Rand) {
	if random.IntN(2) == 0 {
		files, err := filepath.Glob(filepath.Join(w.dir, "postgres", "*", "postmaster.pid"))
		require.NoError(w.t, err)
		require.Len(w.t, files, 1)
		text, err := os.ReadFile(files[0])
		require.NoError(w.t, err)
		pid, err := strconv.Atoi(strings.Fields(string(text))[0])
		require.NoError(w.t, err)
		require.NoError(w.t, syscall.Kill(pid, syscall.SIGQUIT))
		<-w.cluster.Done()
	}
	_ = w.cluster.Stop() // after a crash it reports that
	w.startDatabase()
	for _, server := range w.servers {
		require.NoError(w.t, server.AwaitReady(w.t.Context()))
	}
}
