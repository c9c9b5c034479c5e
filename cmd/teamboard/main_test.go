package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

// scripts are the agents that this test binary can play.
var scripts = map[string]scripted.Script{}

// TestMain doubles as the program, so that tests can start, signal and kill it.
func TestMain(m *testing.M) {
	scripted.Main(scripts)
	if os.Getenv("BE_TEAMBOARD") != "" {
		main()
	}
	pgtest.Main(m)
}

// program is a way to start teamboard, or a program beside it.
type program struct {
	t    *testing.T
	path string
	env  []string
	user *syscall.Credential
}

func newProgram(t *testing.T, env ...string) program {
	self, err := os.Executable()
	require.NoError(t, err)
	return program{t: t, path: self, env: append([]string{"BE_TEAMBOARD=1", "TEAMBOARD_DATA=" + t.TempDir()}, env...)}
}

func (p program) with(env ...string) program {
	p.env = slices.Concat(p.env, env)
	return p
}

func (p program) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.path, args...)
	cmd.Dir = "/"
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "TEAMBOARD_LISTEN=127.0.0.1:0"}, p.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// run requires an exit code, and returns all that the program printed.
func (p program) run(code int, args ...string) string {
	p.t.Helper()
	cmd := p.command(args...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(p.t, err)
	}
	require.Equal(p.t, code, cmd.ProcessState.ExitCode(), "%v: %s", args, output)
	return string(output)
}

// start leaves the program running until the test ends.
func (p program) start(args ...string) (*exec.Cmd, *bufio.Scanner) {
	p.t.Helper()
	cmd := p.command(args...)
	cmd.Stderr = p.t.Output()
	stdout, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		if cmd.ProcessState == nil {
			terminate(p.t, cmd)
		}
	})
	return cmd, bufio.NewScanner(stdout)
}

func terminate(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait())
}

// served is a running `teamboard serve`.
type served struct {
	*exec.Cmd
	output *bufio.Scanner
	owner  *client.Client
}

func (p program) serve(args ...string) served {
	p.t.Helper()
	cmd, output := p.start(append([]string{"serve"}, args...)...)
	return served{cmd, output, client.New(nextURL(p.t, output), servertest.OwnerToken)}
}

func nextURL(t *testing.T, output *bufio.Scanner) string {
	t.Helper()
	for output.Scan() {
		if url := regexp.MustCompile(`https?://\S+`).FindString(output.Text()); url != "" {
			return strings.TrimSuffix(url, ",")
		}
	}
	require.FailNow(t, "the program ended without printing an address")
	return ""
}
