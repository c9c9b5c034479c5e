package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/mark3labs/mcp-go/client"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

const withOwner = "TEAMBOARD_OWNER_TOKEN=" + servertest.OwnerToken

func TestAPrivateBoardSurvivesAKillAndARestore(t *testing.T) {
	t.Parallel()
	data, archive := t.TempDir(), filepath.Join(t.TempDir(), "board.zip")
	p := newProgram(t, withOwner, "TEAMBOARD_DATA="+data, "TEAMBOARD_FORCE=true")
	require.Contains(t, p.run(1, "backup", archive), "there is no board in")

	s := p.serve()
	servertest.Do(t, s.owner, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web"})
	servertest.Do(t, s.owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Before the backup"})
	require.Contains(t, p.run(1, "serve"), "another teamboard runs in")
	require.Contains(t, p.run(0, "login-link"), s.owner.URL()+"/")
	require.Contains(t, p.run(0, "backup", archive), "Saved 1 tasks")
	require.Contains(t, p.run(1, "backup", archive), "--force")
	require.Contains(t, p.run(1, "restore", archive), "another teamboard runs in")
	servertest.Do(t, s.owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "After the backup"})

	require.NoError(t, s.Process.Kill())
	require.Error(t, s.Wait())
	s = p.serve()
	require.Len(t, servertest.Do(t, s.owner, api.TaskList, api.TaskListInput{}).Items, 2)
	terminate(t, s.Cmd)
	pidFile := filepath.Join(data, "postgres", "data", "postmaster.pid")
	require.NoFileExists(t, pidFile, "PostgreSQL stops with the server")

	require.Contains(t, p.run(1, "restore", archive), "already holds a board")
	require.Regexp(t, `Saved 2 tasks.*before-restore-.*\nRestored 1 tasks`, p.run(0, "restore", archive, "--force"))
	s = p.serve()
	require.Len(t, servertest.Do(t, s.owner, api.TaskList, api.TaskListInput{}).Items, 1)

	// A server whose database has ended must end too, so that its supervisor starts both again.
	text, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGQUIT))
	require.ErrorContains(t, s.Wait(), "exit status 1")
}

func TestAnEmptyBoardPrintsALinkAndANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	database := pgtest.NewDatabase(t, nil)
	p := newProgram(t, "TEAMBOARD_DATABASE_URL="+database)
	s := p.serve("--public-url", "https://board.example/")
	require.Regexp(t, `^https://board\.example/\w`, nextURL(t, s.output))
	terminate(t, s.Cmd)

	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "insert into goose_db_version (version_id, is_applied) values (99999, true)")
	require.NoError(t, err)
	require.Contains(t, p.run(1, "serve"), "run the newer Team Board")
}

func TestWrongUsageTouchesNothing(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	p := newProgram(t, "TEAMBOARD_DATA="+data)
	for line, want := range map[string]string{
		"serve --lease 0":                           "positive time",
		"serve --base-wait -1s":                     "or 0 for none",
		"serve --timezone Mars/Base":                "unknown time zone",
		"serve --public-url board.example":          "a scheme and a host",
		"serve --public-url https://a.example/b":    "no path",
		"serve --trusted-proxy everyone":            "give networks",
		"serve --max-file-size big":                 "give a size",
		"serve --rate-limit -1":                     "negative",
		"serve --gitea-url http://127.0.0.1:1":      "TEAMBOARD_GITEA_TOKEN",
		"serve --oidc-client-id board":              "TEAMBOARD_OIDC_CLIENT_SECRET",
		"serve --github-url http://127.0.0.1:1":     "TEAMBOARD_GITHUB_TOKEN",
		"bridge telegram":                           "TEAMBOARD_TOKEN",
		"bridge mattermost":                         "TEAMBOARD_MATTERMOST_TOKEN",
		"serve --mattermost-url http://127.0.0.1:1": "TEAMBOARD_MATTERMOST_TOKEN",
		"restore": "accepts 1 arg",
	} {
		require.Contains(t, p.run(2, strings.Fields(line)...), want)
	}
	require.Contains(t, p.with("TEAMBOARD_LOG_FORMAT=xml").run(2, "serve"), "TEAMBOARD_LOG_FORMAT")
	for command, proxy := range map[string]string{"serve": "http://me:12/hunter2@proxy.example", "bridge telegram": "me:hunter2@proxy.example:1080"} {
		said := p.with("TEAMBOARD_TELEGRAM_PROXY="+proxy).run(2, strings.Fields(command)...)
		require.Contains(t, said, "--telegram-proxy takes")
		require.NotContains(t, said, "hunter2")
	}
	require.Contains(t, p.run(0, "--version"), "teamboard version ")
	require.NoDirExists(t, data)
}

func TestEveryFlagOfServeIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/deployment.md")
	require.NoError(t, err)
	serveCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		require.True(t, strings.Contains(string(manual), "`--"+flag.Name+"`"), flag.Name)
	})
}

func TestMCPOverStandardStreams(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Todo("WEB", "Greet", api.TaskFields{})
	p := newProgram(t, "TEAMBOARD_URL="+s.URL())
	require.Contains(t, p.with("TEAMBOARD_TOKEN=wrong").run(1, "mcp"), "unauthenticated")

	c, err := client.NewStdioMCPClient(p.path, p.with("TEAMBOARD_TOKEN="+s.Agent("coder").Token).env, "mcp")
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Initialize(t.Context(), protocol.InitializeRequest{Params: protocol.InitializeParams{
		ClientInfo: protocol.Implementation{Name: "test", Version: "1"},
	}})
	require.NoError(t, err)
	result, err := c.CallTool(t.Context(), protocol.CallToolRequest{Params: protocol.CallToolParams{Name: "task_take"}})
	require.NoError(t, err)
	require.False(t, result.IsError, result.Content)
	require.Equal(t, "coder", s.Task("WEB-1").Holder)
}
