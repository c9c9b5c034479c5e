package doctor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/github"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/forge"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// examine requires that the doctor prints each text, and fails just if one of them is a failure.
func examine(t *testing.T, config server.Config, options server.DoctorOptions, want ...string) string {
	t.Helper()
	var out strings.Builder
	err := server.Doctor(t.Context(), config, options, &out)
	for _, text := range want {
		assert.Contains(t, out.String(), text)
	}
	if failures := strings.Count(strings.Join(want, ""), "FAIL"); failures > 0 {
		assert.EqualError(t, err, fmt.Sprint(failures, " of the checks failed"), out.String())
	} else {
		assert.NoError(t, err, out.String())
	}
	return out.String()
}

var plain server.DoctorOptions

func TestASoundBoardPassesAndIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	repo, _ := gittest.Seeded(t)
	s.Project("WEB", api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: repo.Path})})
	_, err := s.Owner.Upload(t.Context(), "WEB", "plan.md", strings.NewReader("A plan."), client.UploadOptions{})
	require.NoError(t, err)
	config, before := s.Config, s.Events()
	config.Forges = map[string]forge.Forge{api.ForgeGit: git.New(t.TempDir())}

	examine(t, config, plain, "is this build's", "files are there (1 tried)", "ok    "+s.URL()+" leads to this board", "through no proxy",
		"ok    WebSocket", "ok    the repository of WEB, with its branch main", "warn  none is recorded")
	assert.Equal(t, before, s.Events())

	require.NoError(t, os.RemoveAll(repo.Path))
	require.NoError(t, os.RemoveAll(filepath.Join(config.DataDir, "files")))
	examine(t, config, plain, "FAIL  the repository of WEB cannot be used", "FAIL  1 of the 1 oldest and newest files cannot be read")
	assert.NoDirExists(t, filepath.Join(config.DataDir, "files"))

	s.Exec("insert into goose_db_version (version_id, is_applied) values (9999, true)")
	examine(t, config, plain, "FAIL  it has schema 9999", "repositories cannot be checked")
}

func TestADatabaseThatCannotBeUsedGivesNoPasswordAway(t *testing.T) {
	t.Parallel()
	for address, why := range map[string]string{
		"postgres://board:hunter2-hunter2@/board?host=" + t.TempDir(): "FAIL  no connection: failed to connect",
		"postgres://board:hunter2-hunter2@host:port/board":            "FAIL  no connection: the database URL is malformed",
	} {
		config := server.Config{DatabaseURL: address, DataDir: filepath.Join(t.TempDir(), "absent")}
		assert.NotContains(t, examine(t, config, plain, why, "does not exist", "Backup"), "hunter2")
		assert.NoDirExists(t, config.DataDir)
	}
}

func TestAForgesToken(t *testing.T) {
	t.Parallel()
	s, hub := st.New(t), double.Start(t)
	bot := hub.Account("bot")
	with := func(token string) server.Config {
		host, err := github.New(github.Config{URL: hub.URL, Token: token, Dir: t.TempDir()})
		require.NoError(t, err)
		config := s.Config
		config.Forges = map[string]forge.Forge{api.ForgeGitHub: host}
		return config
	}
	examine(t, with(bot.Token), plain, "accepts the token of "+bot.Login)
	s.Project("WEB", api.ProjectFields{})
	s.Exec("update projects set forge = 'github', repo_url = $1, base_branch = 'main'", hub.URL+"/team/web.git")
	examine(t, with("a-wrong-token"), plain, "FAIL  github at "+hub.URL, "TEAMBOARD_GITHUB_TOKEN", "the repository of WEB was not tried")
	examine(t, s.Config, plain, "FAIL  WEB is kept in github, to which the server is not connected")
}

func TestBridges(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	hold := func(name string, seconds int, warnings ...api.BridgeWarning) st.Member {
		member := s.Member(name, api.KindBridge, api.MemberFields{})
		st.Do(t, member, api.BridgeHoldLease, api.BridgeHoldInput{BridgeWrite: api.BridgeWrite{Instance: "a"}, Service: "telegram", LeaseSeconds: seconds, Warnings: warnings})
		return member
	}
	st.Do(t, hold("paired", 600), api.BridgePair, api.BridgePairInput{BridgeWrite: api.BridgeWrite{Instance: "a"}, Room: api.BridgeRoom{ID: "1"}})
	hold("new", 600)
	hold("dead", 0)
	hold("refused", 600, api.BridgeWarning{Code: api.BridgeTokenRefused, Detail: "401 for 123:bot-secret\x1b[2J"})
	hold("old", 0)
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "old", Disabled: api.Set(true)})
	examine(t, s.Config, server.DoctorOptions{Bridges: []string{"telegram", "mattermost"}, Secrets: []string{"123:bot-secret"}},
		"ok    paired is connected", "warn  new runs, but is connected to no chat", "FAIL  dead is stopped", "note  old is retired",
		"FAIL  refused reports token_refused: 401 for [secret][2J\n", "TEAMBOARD_TELEGRAM_TOKEN", "FAIL  mattermost has a bot's token")
}

func TestABridgeWhoseSettingsWereRemoved(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	st.Do(t, s.Member("telegram", api.KindBridge, api.MemberFields{}), api.BridgeHoldLease, api.BridgeHoldInput{
		BridgeWrite: api.BridgeWrite{Instance: "a"}, Service: "telegram", Warnings: []api.BridgeWarning{{Code: api.BridgeTokenRefused}}})
	examine(t, s.Config, plain, "FAIL  telegram is stopped, and this server has no token", "teamboard member update telegram --disabled", "It last reported")
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "telegram", Disabled: api.Set(true)})
	examine(t, s.Config, plain, "note  telegram is retired")
}

func TestTheAgeOfTheLastBackup(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	record := filepath.Join(s.Config.DataDir, "last-backup")
	made := func(ago time.Duration, path string) string {
		return fmt.Sprintf(`{"at": %q, "path": %q}`, time.Now().Add(-ago).Format(time.RFC3339), path)
	}
	for content, want := range map[string][]string{
		made(3*time.Hour, "-"):               {"ok    the last one was made 3 hours ago", "standard output"},
		made(73*time.Hour, "/absent/b.zip"):  {"warn  the last one was made 3 days ago", "no longer at /absent/b.zip"},
		made(15*24*time.Hour, record):        {"FAIL  the last one was made 2 weeks ago", "warn  it lies in the data directory"},
		made(-48*time.Hour, "-"):             {"which is yet to come"},
		`{"at": "yesterday", "path": "b.zi"`: {"last-backup cannot be read"},
	} {
		require.NoError(t, os.WriteFile(record, []byte(content), 0o600))
		examine(t, s.Config, plain, want...)
	}
}

func TestRunnersVersions(t *testing.T) {
	t.Parallel()
	releases := t.TempDir()
	s := st.New(t, func(c *server.Config) { c.Version, c.Releases = "v3", releases })
	s.Project("WEB", api.ProjectFields{})
	ran := func(member st.Member, agent *api.RunAgent) {
		run := s.Take(member, s.Todo("WEB", "Work", api.TaskFields{}).Key)
		st.Do(t, member, api.RunAppend, api.RunAppendInput{RunWrite: api.RunWrite{Run: run.ID}, Entries: []api.Entry{{Kind: api.EntryText, Text: "Hello"}}, Agent: agent})
		s.Submit(member, run)
	}
	upgraded, client := s.Agent("upgraded"), s.Agent("client")
	ran(upgraded, nil)
	ran(upgraded, &api.RunAgent{Program: "claude", RunnerVersion: "v3"})
	s.Take(upgraded, s.Todo("WEB", "Only begun", api.TaskFields{}).Key)
	ran(s.Agent("behind"), &api.RunAgent{Program: "claude", RunnerVersion: "v2"})
	ran(s.Agent("first"), nil)
	s.Submit(client, s.Take(client, s.Todo("WEB", "By hand", api.TaskFields{}).Key))

	const archive = "teamboard-v3-linux-arm64.tar.gz"
	require.NoError(t, os.WriteFile(filepath.Join(releases, archive), nil, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(releases, "SHA256SUMS"), []byte(strings.Repeat("0", 64)+"  "+archive), 0o644))
	out := examine(t, s.Config, plain, "FAIL  "+archive)
	for _, line := range []string{`ok    upgraded .* this version's runner`, `warn  behind .* with runner v2; this is v3`,
		`warn  first .* the first release's runner`, `note  client .* version with its next run`} {
		assert.Regexp(t, line, out)
	}
}
