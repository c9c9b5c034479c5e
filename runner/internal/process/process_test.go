package process

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary play parts that a shell cannot play on every system.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "daemon", "unmarked-daemon":
		cmd := exec.Command("/bin/sh", "-c", `trap '' TERM HUP; sleep 600 >/dev/null 2>&1 & echo $!`)
		cmd.Stdout, cmd.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		if os.Args[len(os.Args)-1] == "unmarked-daemon" {
			cmd.Env = []string{}
		}
		_ = cmd.Run()
	case "runner":
		_ = Run(context.Background(), Command{Args: script("$0 daemon; sleep 600"), Stdout: os.Stdout})
	default:
		os.Exit(m.Run())
	}
}

// script is a shell command in which $0 is this test binary.
func script(line string) []string {
	self, _ := os.Executable()
	return []string{"sh", "-c", line, self}
}

func readPID(t *testing.T, r io.Reader) int {
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	require.NoError(t, err)
	return pid
}

func alive(pid int) bool {
	return slices.ContainsFunc(processes("none"), func(e entry) bool { return e.pid == pid })
}

// startDaemon starts c, and returns the process id that it prints.
func startDaemon(t *testing.T, c Command) (*Process, int) {
	out, in := io.Pipe()
	c.Stdout = in
	p, err := Start(c)
	require.NoError(t, err)
	t.Cleanup(p.Stop)
	pid := readPID(t, out)
	go func() { _, _ = io.Copy(io.Discard, out) }()
	return p, pid
}

func TestOnlyTheMinimalEnvironmentIsInherited(t *testing.T) {
	t.Setenv("TEAMBOARD_TOKEN", "secret")
	t.Setenv("PASSED", "yes")
	var out strings.Builder
	env := Environment([]string{"PASSED", "UNSET"}, map[string]string{"HOME": "/elsewhere"})
	require.NoError(t, Run(t.Context(), Command{Args: []string{"env"}, Env: env, Stdout: &out}))
	assert.Subset(t, strings.Split(out.String(), "\n"), []string{"PASSED=yes", "HOME=/elsewhere", "PATH=" + os.Getenv("PATH")})
	assert.NotContains(t, out.String(), "secret")
	assert.NotContains(t, out.String(), "UNSET")
}

func TestStreamsAndExitCodes(t *testing.T) {
	t.Parallel()
	var out, errs strings.Builder
	err := Run(t.Context(), Command{Args: script("cat; echo oops >&2; exit 7"), Stdin: strings.NewReader("in"), Stdout: &out, Stderr: &errs})
	assert.Equal(t, &ExitError{Code: 7}, err)
	assert.Equal(t, "in", out.String())
	assert.Equal(t, "oops\n", errs.String())
	assert.Equal(t, &ExitError{Code: 137}, Run(t.Context(), Command{Args: script("kill -9 $$")}))
	assert.ErrorIs(t, Run(t.Context(), Command{Args: []string{"no-such-program"}}), exec.ErrNotFound)
	assert.ErrorContains(t, Run(t.Context(), Command{Args: []string{"true"}, Dir: "/no/such/dir"}), "/no/such/dir")
}

func TestADaemonEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	kind := "daemon"
	if runtime.GOOS == "linux" {
		kind = "unmarked-daemon"
	}
	p, pid := startDaemon(t, Command{Args: script("$0 " + kind)})
	require.NoError(t, p.Wait())
	assert.False(t, alive(pid))
}

func TestStopEndsOnlyItsOwnCommand(t *testing.T) {
	t.Parallel()
	first, firstPID := startDaemon(t, Command{Args: script("$0 daemon; sleep 600")})
	_, secondPID := startDaemon(t, Command{Args: script("echo $$; sleep 600")})
	require.True(t, alive(firstPID))
	first.Stop()
	assert.False(t, alive(firstPID))
	assert.True(t, alive(secondPID))
}

func TestADaemonEndsWhenTheRunnerIsKilled(t *testing.T) {
	t.Parallel()
	runner := exec.Command(os.Args[0], "runner")
	out, err := runner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, runner.Start())
	pid := readPID(t, out)
	require.True(t, alive(pid))
	require.NoError(t, runner.Process.Kill())
	require.Error(t, runner.Wait())
	assert.Eventually(t, func() bool { return !alive(pid) }, time.Minute, 50*time.Millisecond)
}

func TestADaemonEndsWhenTheSupervisorIsKilled(t *testing.T) {
	t.Parallel()
	p, pid := startDaemon(t, Command{Args: script("$0 daemon; kill -9 $PPID")})
	require.Error(t, p.Wait())
	assert.False(t, alive(pid))
}

func TestRunReturnsTheContextsCause(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, io.ErrNoProgress)
	defer cancel()
	assert.ErrorIs(t, Run(ctx, Command{Args: []string{"sleep", "600"}}), io.ErrNoProgress)
}

func TestSSHSettingsAreChecked(t *testing.T) {
	assert.ErrorContains(t, (&SSH{Host: "-oProxyCommand=x"}).Validate(), "user@host")
	assert.ErrorContains(t, (&SSH{Host: "me@example.com"}).Validate(), "host_key")
}

func TestTailKeepsValidText(t *testing.T) {
	tail := Tail{Max: 6}
	_, _ = io.WriteString(&tail, "привет")
	_, _ = io.WriteString(&tail, "\x00")
	assert.Equal(t, "ет", tail.String())
}

func TestHangUpOfTheSupervisorEndsNothing(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Run(t.Context(), Command{Args: script("kill -HUP $PPID; $0 daemon >/dev/null; echo survived"), Stdout: &out}))
	assert.Equal(t, "survived\n", out.String())
}
