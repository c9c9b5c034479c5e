//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/scripted"
)

// patience bounds every wait.
const patience = 5 * time.Minute

const binVariable = "TEAMBOARD_BIN_DIR"

func TestMain(m *testing.M) {
	scripted.Main(map[string]scripted.Script{"shell": runShell, "plan": planWhatWasSaid, "pause": writeAcrossAPause})
	if os.Getenv(binVariable) == "" {
		dir, err := install()
		defer func() { _ = os.RemoveAll(dir) }()
		if err != nil {
			panic(err)
		}
	}
	m.Run()
}

// install builds the programs as a user does, with Go alone.
func install() (string, error) {
	dir, err := os.MkdirTemp("", "teamboard-bin-")
	if err != nil {
		return "", err
	}
	cmd := exec.Command("go", "install", "./cmd/...")
	cmd.Dir, cmd.Env = "../../..", append(os.Environ(), "GOBIN="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return dir, fmt.Errorf("go install: %w\n%s", err, out)
	}
	return dir, os.Setenv(binVariable, dir)
}

func built(name string) string {
	path, _ := filepath.Abs(filepath.Join(os.Getenv(binVariable), name))
	return path
}

// program is a running process, and what it has printed.
type program struct {
	t    *testing.T
	cmd  *exec.Cmd
	stop func()
	done chan struct{}
	err  error

	mu     sync.Mutex
	output bytes.Buffer
}

// start runs a program, by default in an empty folder, until the test ends.
func start(t *testing.T, dir string, env []string, args ...string) *program {
	t.Helper()
	if dir == "" {
		dir = t.TempDir()
	}
	// Not the test's context: programs stop in turn, the last one first.
	ctx, stop := context.WithCancel(context.Background())
	p := &program{t: t, done: make(chan struct{})}
	p.stop = func() {
		stop()
		<-p.done
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	p.cmd, cmd.Dir, cmd.Stdout, cmd.Stderr = cmd, dir, p, p
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, env...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Minute
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	t.Cleanup(stop)
	require.NoError(t, cmd.Start())
	go func() {
		defer close(p.done)
		p.err = cmd.Wait()
	}()
	t.Cleanup(func() {
		p.stop()
		if t.Failed() {
			t.Logf("%s printed:\n%s", filepath.Base(args[0]), p)
		}
	})
	return p
}

func (p *program) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *program) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// until waits for a condition, and fails at once if the program exits first.
func (p *program) until(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-p.done:
			require.True(p.t, holds(), "the program exited (%v) before %s", p.err, what)
			return
		case <-deadline:
			require.Fail(p.t, "no sign of "+what)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// printed waits for the program to print a match, and returns it.
func (p *program) printed(pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	p.until(pattern, func() bool { return re.MatchString(p.String()) })
	return re.FindString(p.String())
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
