package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
)

var turns = map[string]scripted.Script{
	"work": func(t *scripted.Turn) error {
		t.Think("hm")
		t.Plan("write", "submit")
		t.Say("Starting.")
		_, denied := t.Shell("touch forbidden")
		wrote := t.Write("hello.txt", "hi\n")
		_, called := t.Call("task_submit", map[string]any{"result": "done"})
		t.Say(fmt.Sprint(errors.Is(denied, scripted.ErrDenied), " ", t.Model, " ", t.Pictures))
		return errors.Join(wrote, called)
	},
	"spend":   func(t *scripted.Turn) error { t.Spend(10, 1, 0.25); t.Say(strconv.Itoa(t.Number)); return nil },
	"ask":     func(t *scripted.Turn) error { _, err := t.Shell("touch made"); return err },
	"hang":    func(t *scripted.Turn) error { _, _ = t.Shell("true"); t.Hang(); return nil },
	"crash":   func(t *scripted.Turn) error { t.Crash(); return nil },
	"garbage": func(t *scripted.Turn) error { t.Garbage(); t.Say("still\x00 here"); return nil },
	"flood":   func(t *scripted.Turn) error { t.Flood(20_000); return nil },
	"daemon":  func(t *scripted.Turn) error { t.Say(strconv.Itoa(t.Daemon())); return nil },
}

func TestMain(m *testing.M) {
	cannedMain()
	scripted.Main(map[string]scripted.Script{"obey": func(t *scripted.Turn) error {
		if script := turns[t.Prompt]; script != nil {
			return script(t)
		}
		return errors.New(t.Prompt)
	}})
	os.Exit(m.Run())
}

var obedient = scripted.Command("obey")

func prompt(t *testing.T, s *agent.Session, text string, pictures ...agent.Picture) string {
	t.Helper()
	turn, err := s.Prompt(t.Context(), text, pictures...)
	require.NoError(t, err)
	return turn.Text
}

func TestATurnIsReportedInFull(t *testing.T) {
	t.Parallel()
	var w witness
	dir := t.TempDir()
	servers, results := tracker(t)
	s := w.start(t, agent.Config{Command: obedient, Dir: dir, Servers: servers, Model: "big"})

	assert.Equal(t, "true big 1", prompt(t, s, "work", agent.Picture{MIME: "image/png", Data: []byte("png")}))
	assert.Equal(t, "done", <-results)
	assert.FileExists(t, dir+"/hello.txt")
	assert.NoFileExists(t, dir+"/forbidden")
	asked := w.asked()
	require.Len(t, asked, 2)
	assert.Equal(t, "touch forbidden", asked[0].Command)
	assert.Equal(t, []string{dir + "/hello.txt"}, asked[1].Paths)
	assert.Contains(t, asked[1].Diff, "\n+hi\n")
	assert.Equal(t, "hm", w.of(api.EntryThought)[0].Text)
	assert.Equal(t, "- [ ] write\n- [ ] submit", w.of(api.EntryPlan)[0].Text)
	tools := w.of(api.EntryTool)
	require.Len(t, tools, 6)
	assert.Equal(t, "failed", tools[1].Status)
	assert.Equal(t, api.Entry{Kind: api.EntryTool, ID: tools[4].ID, Text: "tracker_task_submit", Status: "completed",
		Input: `{"result":"done"}`, Output: "submitted", At: tools[5].At}, tools[5])
}

func TestAResumedSessionCountsOnlyItsOwnUsage(t *testing.T) {
	t.Parallel()
	var w witness
	config := agent.Config{Command: obedient, Env: []string{"TMPDIR=" + t.TempDir()}}
	first := w.start(t, config)
	prompt(t, first, "spend")
	prompt(t, first, "spend")
	first.Close()
	assert.Equal(t, api.Usage{InputTokens: 20, OutputTokens: 2, CostUSD: new(0.5)}, first.Usage())

	config.Resume = first.Bookmark()
	second := w.start(t, config)
	assert.True(t, second.Resumed())
	assert.Equal(t, "3", prompt(t, second, "spend"))
	assert.Equal(t, api.Usage{InputTokens: 10, OutputTokens: 1, CostUSD: new(0.25)}, second.Usage())

	config.Resume.Session = "forgotten"
	third := w.start(t, config)
	assert.False(t, third.Resumed())
	assert.Equal(t, "1", prompt(t, third, "spend"))
}

func TestCancelDeniesAWaitingRequestAndKeepsTheSession(t *testing.T) {
	t.Parallel()
	var w witness
	var s *agent.Session
	dir := t.TempDir()
	s = w.start(t, agent.Config{Command: obedient, Dir: dir, Permit: func(ctx context.Context, _ access.Request) bool {
		s.Cancel()
		<-ctx.Done()
		return true
	}})
	turn, err := s.Prompt(t.Context(), "ask")
	require.NoError(t, err)
	assert.True(t, turn.Cancelled)
	assert.NoFileExists(t, dir+"/made")
	assert.Equal(t, "2", prompt(t, s, "spend"))
}

func TestAHungAgentIsEnded(t *testing.T) {
	t.Parallel()
	var w witness
	ctx, cancel := context.WithCancelCause(t.Context())
	stalled := errors.New("stalled")
	s := w.start(t, agent.Config{Command: obedient, Permit: func(context.Context, access.Request) bool {
		cancel(stalled)
		return false
	}})
	_, err := s.Prompt(ctx, "hang")
	assert.Equal(t, stalled, err)
	_, err = s.Prompt(t.Context(), "spend")
	assert.ErrorContains(t, err, "the agent exited")
}

func TestMisbehaviour(t *testing.T) {
	t.Parallel()
	var w witness
	s := w.start(t, agent.Config{Command: obedient})
	prompt(t, s, "flood")
	pieces := w.of(api.EntryText)
	require.Len(t, pieces, 20_000)
	assert.Equal(t, "19999 ", pieces[19_999].Text)

	assert.Equal(t, "still here", prompt(t, s, "garbage"))
	assert.Len(t, w.of(api.EntryNote), 4)

	daemon, err := strconv.Atoi(prompt(t, s, "daemon"))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(daemon, 0))
	_, err = s.Prompt(t.Context(), "crash")
	assert.EqualError(t, err, "the agent exited (exit status 3): scripted crash")
	assert.Empty(t, agent.Cause(err))
	assert.ErrorIs(t, syscall.Kill(daemon, 0), syscall.ESRCH)
}

func TestFailuresAreBlamed(t *testing.T) {
	t.Parallel()
	var w witness
	s := w.start(t, agent.Config{Command: obedient})
	for text, want := range map[string]api.Cause{
		scripted.ErrOutage.Error():               api.CauseOutage,
		"Quota exceeded for this API key":        api.CauseOutage,
		"Cannot connect to API: ECONNREFUSED":    api.CauseOutage,
		scripted.ErrLogin.Error():                api.CauseLogin,
		"OAuth token has expired":                api.CauseLogin,
		"prompt is too long: 204290 tokens > 20": "",
	} {
		_, err := s.Prompt(t.Context(), text)
		assert.EqualError(t, err, text)
		assert.Equal(t, want, agent.Cause(err), text)
	}
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]agent.Config{
		"install it with: npm install -g opencode-ai": {Preset: "opencode", Env: []string{"PATH=/nowhere"}},
		`preset "vim" is not one of opencode`:         {Preset: "vim"},
		"exited (exit status 2): bad flag":            {Command: []string{"sh", "-c", "echo bad flag >&2; exit 2"}},
		`cannot select the reasoning "high"`:          {Command: obedient, Reasoning: "high"},
	} {
		_, err := agent.Start(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}
}
