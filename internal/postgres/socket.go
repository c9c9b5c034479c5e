package postgres

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	socketName = ".s.PGSQL.5432"
	// maxSocketPath is below the limits of Linux (107 bytes) and macOS (103).
	maxSocketPath = 100
)

// Running returns the URL of the cluster that another process runs in dir, if there is one.
func Running(dir string) (databaseURL string, ok bool) {
	_, socket := readPidFile(filepath.Join(dir, "data", "postmaster.pid"))
	if socket == "" || !answers(socket) || isStarting(dir) {
		return "", false
	}
	return socketURL(filepath.Dir(socket)), true
}

// isStarting reads line 8 of postmaster.pid. During a start and a recovery the socket answers, but only to refuse.
func isStarting(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	lines := strings.Split(string(text), "\n")
	return len(lines) < 8 || strings.TrimSpace(lines[7]) != "ready"
}

// Exists reports whether dir holds a cluster, running or not.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "data", "PG_VERSION"))
	return !os.IsNotExist(err)
}

// makeSocketDir makes the private directory whose permissions are the
// cluster's only authentication. It lies in /tmp, behind a link, when the
// cluster's own path will not do or PostgreSQL's user may not reach it.
func (c *Cluster) makeSocketDir() (err error) {
	c.removeSocketDir()
	own := filepath.Join(c.dir, "socket")
	if c.account == nil && len(own)+1+len(socketName) <= maxSocketPath && !strings.ContainsAny(own, ",\"\n") {
		c.socket = own
		return os.Mkdir(own, 0o700)
	}
	if c.socket, err = os.MkdirTemp("/tmp", "teamboard-socket-"); err != nil {
		return err
	}
	if err := c.handOver(c.socket); err != nil {
		return err
	}
	return os.Symlink(c.socket, own)
}

// removeSocketDir removes only the names that a cluster puts there. Any of them may be absent.
func (c *Cluster) removeSocketDir() {
	own := filepath.Join(c.dir, "socket")
	_ = os.Remove(filepath.Join(own, socketName))
	_ = os.Remove(filepath.Join(own, socketName+".lock"))
	if target, err := os.Readlink(own); err == nil {
		_ = os.Remove(target)
	}
	_ = os.Remove(own)
}

func socketURL(dir string) string {
	query := url.Values{"host": {dir}, "port": {"5432"}, "user": {superuser}, "sslmode": {"disable"}}
	// PostgreSQL's own programs do not read a plus sign as a space.
	return "postgres:///postgres?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func answers(socket string) bool {
	conn, err := net.DialTimeout("unix", socket, 5*time.Second)
	return err == nil && conn.Close() == nil
}
