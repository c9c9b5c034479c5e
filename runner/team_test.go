package runner_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/runner/internal/wait"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

const configVariable = "RUNNER_TEST_CONFIG"

// The test program is also the agent and, where it must be killed or frozen, the runner.
func TestMain(m *testing.M) {
	scripted.Main(map[string]scripted.Script{"puppet": obey})
	if file := os.Getenv(configVariable); file != "" {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		config, err := runner.Load(file)
		if err == nil {
			err = runner.Run(ctx, config)
		}
		if stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	pgtest.Main(m)
}

// team is a tracker with the project WEB on a git remote, and one runner's configuration.
type team struct {
	*servertest.Server
	t      *testing.T
	remote string
	config runner.Config
	// sleep is the clock of the runner's back-offs.
	sleep wait.Sleeper
	// hangUps and files carry a reload to the runner.
	hangUps chan os.Signal
	files   chan func() (runner.Config, error)
}

var (
	unreviewed  = api.PolicyPatch{HumanApprovals: api.Set(0)}
	humanReview = api.PolicyPatch{}
)

func newTeam(t *testing.T, policy api.PolicyPatch, options ...func(*server.Config)) *team {
	t.Parallel()
	tm := &team{Server: servertest.New(t, options...), t: t, sleep: wait.Sleep, remote: filepath.Join(t.TempDir(), "web.git")}
	tm.hangUps, tm.files = make(chan os.Signal), make(chan func() (runner.Config, error))
	git(t, "", "init", "--quiet", "--bare", "--initial-branch=main", tm.remote)
	tm.commit("README.md", "# Web\n")
	tm.Project("WEB", api.ProjectFields{Instructions: api.Set("Keep it simple."), Policy: api.Set(policy),
		Repo: api.Set(api.RepoPatch{URL: tm.remote, BaseBranch: "main"})})
	tm.config = runner.Config{URL: tm.URL(), WorkDir: t.TempDir(), Agents: map[string]runner.Agent{},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	return tm
}

// hire adds an agent to the tracker and to the configuration.
func (tm *team) hire(name string, agent runner.Agent, fields ...api.MemberFields) *puppet {
	p := newPuppet(tm.t)
	agent.Token = tm.Member(name, api.KindAgent, append(fields, api.MemberFields{})[0]).Token
	agent.Command = scripted.Command("puppet", p.address)
	tm.config.Agents[name] = agent
	return p
}

// start runs the runner until stop is called or the test ends.
func (tm *team) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	config := tm.snapshot()
	go func() {
		done <- runner.RunWith(ctx, config, tm.hangUps, func() (runner.Config, error) { return (<-tm.files)() }, tm.sleep)
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(tm.t, <-done)
	})
	tm.t.Cleanup(stop)
	return stop
}

// snapshot is a copy of the configuration that the test's later edits do not reach.
func (tm *team) snapshot() runner.Config {
	config := tm.config
	config.Agents = maps.Clone(config.Agents)
	return config
}

// spawn starts a runner process for one hired agent, and takes that agent out of the configuration.
func (tm *team) spawn(name string) func() *exec.Cmd {
	agent, dir := tm.config.Agents[name], tm.t.TempDir()
	delete(tm.config.Agents, name)
	require.NoError(tm.t, os.WriteFile(filepath.Join(dir, "runner.toml"), fmt.Appendf(nil,
		"url = %q\nwork_dir = 'work'\nsave_interval = %q\n[agents.%s]\ntoken_env = 'TOKEN'\ncommand = ['%s']\n",
		tm.URL(), tm.config.SaveInterval, name, strings.Join(agent.Command, "', '")), 0o600))
	return func() *exec.Cmd {
		self, err := os.Executable()
		require.NoError(tm.t, err)
		cmd := exec.Command(self)
		cmd.Env = append(os.Environ(), configVariable+"="+filepath.Join(dir, "runner.toml"), "TOKEN="+agent.Token)
		cmd.Stderr = tm.t.Output()
		require.NoError(tm.t, cmd.Start())
		tm.t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGCONT)
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		})
		return cmd
	}
}

func (tm *team) todo(title string) string { return tm.Todo("WEB", title, api.TaskFields{}).Key }

// halfDone starts a coder, and has it write half.txt for a new task.
func (tm *team) halfDone(title string) (*puppet, *turn, api.Run) {
	tm.t.Helper()
	coder, key := tm.hire("coder", runner.Agent{}), tm.todo(title)
	tm.start()
	turn := coder.next()
	turn.write("half.txt", "half\n")
	return coder, turn, tm.live(key)
}

func (tm *team) say(in api.ChatSendInput) api.Event {
	return servertest.Do(tm.t, tm.Owner, api.ChatSend, in)
}

func (tm *team) judge(key string, verdict api.Verdict, comment string) {
	tm.t.Helper()
	task := tm.WaitStatus(key, api.StatusInReview)
	servertest.Do(tm.t, tm.Owner, api.TaskReview, api.TaskReviewInput{Task: key, Revision: task.Revision, Verdict: verdict, Comment: comment})
}

// live returns a task's latest run.
func (tm *team) live(key string) api.Run {
	return servertest.Do(tm.t, tm.Owner, api.RunList, api.RunListInput{Task: key}).Items[0]
}

func (tm *team) ended(id string) api.Run {
	tm.t.Helper()
	return *tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded && e.Data.Run.ID == id }).Data.Run
}

func (tm *team) asked(text string) api.Ask {
	tm.t.Helper()
	return *tm.WaitEvent(func(e api.Event) bool {
		return e.Type == api.EventAskCreated && strings.Contains(e.Data.Ask.Text, text)
	}).Data.Ask
}

func (tm *team) answer(ask api.Ask, answer string) {
	servertest.Do(tm.t, tm.Owner, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: answer})
}

func (tm *team) heard(text string) api.Event {
	tm.t.Helper()
	return tm.WaitEvent(func(e api.Event) bool { return strings.Contains(e.Data.Text, text) })
}

func (tm *team) transcript(id string) (entries []api.Entry) {
	for {
		page := servertest.Do(tm.t, tm.Owner, api.RunTranscript, api.RunTranscriptInput{Run: id, From: len(entries)})
		if entries = append(entries, page.Items...); len(page.Items) == 0 {
			return entries
		}
	}
}

// commit pushes a file to the base branch, as a person would.
func (tm *team) commit(name, text string) {
	clone := tm.t.TempDir()
	git(tm.t, clone, "clone", "--quiet", tm.remote, ".")
	require.NoError(tm.t, os.WriteFile(filepath.Join(clone, name), []byte(text), 0o644))
	git(tm.t, clone, "add", name)
	git(tm.t, clone, "commit", "--quiet", "-m", "Write "+name)
	git(tm.t, clone, "push", "--quiet", "origin", "HEAD:main")
}

// show returns a file on a branch of the remote, or nothing.
func (tm *team) show(branch, name string) string {
	out, _ := exec.Command("git", "-C", tm.remote, "show", branch+":"+name).Output()
	return string(out)
}

func (tm *team) checkouts() (all []string) {
	for _, kind := range []string{"tasks", "scratch", "kept"} {
		dirs, _ := filepath.Glob(filepath.Join(tm.config.WorkDir, "*", kind, "*"))
		all = append(all, dirs...)
	}
	return all
}

// eventually waits for something that no event announces.
func (tm *team) eventually(what string, done func() bool) {
	tm.t.Helper()
	require.Eventually(tm.t, done, servertest.Patience, 50*time.Millisecond, what)
}

func git(t *testing.T, dir string, arguments ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=owner", "-c", "user.email=owner@example.com", "-c", "commit.gpgSign=false"}, arguments...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return strings.TrimSpace(string(out))
}

func duration(d time.Duration) runner.Duration { return runner.Duration{Duration: d} }
