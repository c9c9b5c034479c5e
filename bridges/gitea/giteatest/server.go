// Package giteatest runs a real Gitea on loopback, for tests.
// scripts/install-gitea.sh installs the program.
package giteatest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	adminName = "site-admin"
	password  = "only-for-tests-1"
)

const configuration = `RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = %[4]s/
OFFLINE_MODE = true
LFS_START_SERVER = true
START_SSH_SERVER = true
SSH_DOMAIN = 127.0.0.1
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = %[3]d
SSH_SERVER_HOST_KEYS = %[1]s/host_key
BUILTIN_SSH_SERVER_USER = git
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[webhook]
ALLOWED_HOST_LIST = loopback
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[git.config]
receive.autogc = false
maintenance.auto = false
[log]
LEVEL = Warn
`

// Server is a running Gitea.
type Server struct {
	URL        string
	dir        string
	knownHost  string
	credential *syscall.Credential
	process    *exec.Cmd
}

// Start runs a Gitea with an empty database. One serves all of a package's tests.
// If the variable GITEATEST_ROOT_URL is set, Gitea goes by that address, at which a test has put a proxy.
func Start() (server *Server, err error) {
	dir, err := os.MkdirTemp("", "teamboard-gitea-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	defer func() {
		if err != nil {
			s.Stop()
		}
	}()
	if err := s.prepare(); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", adminName, "--password", password, "--email", "admin@example.com"},
	} {
		if out, err := s.command(args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("gitea %s: %w: %s", args[0], err, out)
		}
	}
	return s, s.serve()
}

// Stop ends Gitea and deletes its data.
func (s *Server) Stop() {
	if s.process != nil {
		_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
		_ = s.process.Wait()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Server) prepare() error {
	home, _ := os.UserHomeDir()
	program := filepath.Join(cmp.Or(os.Getenv("TEAMBOARD_CACHE"), filepath.Join(home, ".cache", "teamboard")), "gitea", "bin", "gitea")
	// Gitea will not run as root, and the user that it runs as cannot enter root's cache.
	if out, err := exec.Command("install", "-m", "755", program, s.dir).CombinedOutput(); err != nil {
		return fmt.Errorf("run scripts/install-gitea.sh: %s", out)
	}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(s.dir, uid, gid); err != nil {
			return err
		}
	}
	var ports [2]int
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	s.URL = fmt.Sprint("http://127.0.0.1:", ports[0])
	// Gitea would take seconds to make an RSA key of its own.
	private, public, err := newKey()
	if err != nil {
		return err
	}
	s.knownHost = fmt.Sprintf("[127.0.0.1]:%d %s", ports[1], public)
	root := cmp.Or(os.Getenv("GITEATEST_ROOT_URL"), s.URL)
	return errors.Join(s.write("host_key", private), s.write("app.ini", fmt.Appendf(nil, configuration, s.dir, ports[0], ports[1], root)))
}

func (s *Server) write(name string, content []byte) error {
	path := filepath.Join(s.dir, name)
	err := os.WriteFile(path, content, 0o600)
	if err == nil && s.credential != nil {
		err = os.Chown(path, int(s.credential.Uid), int(s.credential.Gid))
	}
	return err
}

func (s *Server) serve() error {
	log, err := os.Create(filepath.Join(s.dir, "output.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := s.command("web")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(s.URL + "/api/healthz"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return nil
		}
	}
	out, _ := os.ReadFile(log.Name())
	return fmt.Errorf("gitea did not start: %s", out)
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.dir, "gitea"), append([]string{"--config", filepath.Join(s.dir, "app.ini")}, args...)...)
	cmd.Dir = s.dir
	// Each push starts the program three times as a hook, and a fifth of that time would go on collecting garbage.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "USER=gitea", "GOGC=400"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.credential, Setpgid: true}
	return cmd
}
