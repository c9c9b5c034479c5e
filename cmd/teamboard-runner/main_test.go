package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/envflag"
)

func TestMistakesAreExplained(t *testing.T) {
	t.Setenv("TEAMBOARD_TOKEN", "")
	file := filepath.Join(t.TempDir(), "runner.toml")
	require.NoError(t, os.WriteFile(file, []byte("[agents.a]\ncommand = ['sh']\ntoken_env = 'ABSENT_TOKEN'\n"), 0o600))
	for line, want := range map[string]struct {
		code int
		text string
	}{
		"":                                {envflag.ExitUsage, "give --preset"},
		"docter":                          {envflag.ExitUsage, `unknown command "docter"`},
		"--preset nope":                   {envflag.ExitUsage, "opencode"},
		"--access root -- sh":             {envflag.ExitUsage, "access"},
		"--config " + file + " --slots 2": {envflag.ExitUsage, "--slots goes in the file"},
		"--config " + file:                {envflag.ExitFailure, "set ABSENT_TOKEN"},
		"sweep":                           {envflag.ExitFailure, "set TEAMBOARD_TOKEN"},
	} {
		var out strings.Builder
		root := newCommand()
		root.SetArgs(append([]string{}, strings.Fields(line)...))
		root.SetErr(&out)
		assert.Equal(t, want.code, envflag.Execute(t.Context(), root), line)
		assert.Contains(t, out.String(), want.text, line)
	}
}

func TestHangUpReloadsTheFile(t *testing.T) {
	away := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer away.Close()
	t.Setenv("TEAMBOARD_TOKEN", "any-token")
	file := filepath.Join(t.TempDir(), "runner.toml")
	write := func(more string) {
		require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "url = %q\nwork_dir = 'work'\n[agents.a]\ncommand = ['sh']\n%s", away.URL, more), 0o600))
	}
	write("")
	log, toLog := io.Pipe()
	root := newCommand()
	root.SetArgs([]string{"--config", file})
	root.SetErr(toLog)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	exit := make(chan int, 1)
	go func() {
		exit <- envflag.Execute(ctx, root)
		_ = toLog.Close()
	}()
	lines := bufio.NewScanner(log)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			require.True(t, lines.Scan(), "the log ended before %q", text)
		}
	}
	await("no link to the tracker")
	for _, step := range [][2]string{{"modle = 'x'", "runner.toml:5: unknown setting agents.a.modle"}, {"model = 'x'", "msg=reloaded"}} {
		write(step[0])
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGHUP))
		await(step[1])
	}
	stop()
	_, _ = io.Copy(io.Discard, log)
	assert.Zero(t, <-exit)
}
