//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/server/servertest"
)

// joiner is an ordinary user with a clean home and no systemd, and a server that runs from an unpacked archive.
type joiner struct {
	*board
	server *program
	// root holds the downloads, the repository, the agent programs and home.
	root, home string
	// asUser goes before a command.
	asUser []string
}

const modelKey = "sk-it's a $ecret key"

func newJoiner(t *testing.T) *joiner {
	j := &joiner{root: dataDir(t)}
	j.home = filepath.Join(j.root, "Anna's 100% home")
	agent := scripted.Command("shell", `echo "${#ANTHROPIC_API_KEY} ${TEAMBOARD_TOKEN-no token}" > hello.txt`)
	execute(t, j.root, "sh", "-ec", `mkdir "$0" "$1" programs; cp "$2" "$3" "$0"; cp "$4" programs/agent
		tar -cf - "$0" | gzip -1 >"$0.tar.gz"; sha256sum "$0.tar.gz" >SHA256SUMS; ln -s "$0/teamboard" teamboard
		git init -q --bare -b main repo.git`,
		"teamboard-v0.0.0-"+runtime.GOOS+"-"+runtime.GOARCH, j.home, built("teamboard"), built("teamboard-runner"), agent[0])
	for name, body := range map[string]string{"claude-agent-acp": fmt.Sprint("exec ", j.root, "/programs/agent ", agent[1], " shell ", shellword.Quote(agent[3])), "gemini": "exit 3"} {
		require.NoError(t, os.WriteFile(filepath.Join(j.root, "programs", name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	}
	if os.Geteuid() == 0 {
		execute(t, j.root, "chown", "-R", "65534:65534", ".")
		j.asUser = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	}

	token, address := rand.Text()+rand.Text(), "127.0.0.1:"+freePort(t)
	j.server = start(t, j.root, []string{"TEAMBOARD_OWNER_TOKEN=" + token},
		append(j.asUser, j.root+"/teamboard", "serve", "--listen", address, "--log-level", "debug")...)
	awaitReady(j.server, "http://"+address)
	j.board = &board{Client: client.New("http://"+address, token), t: t}
	servertest.Do(t, j, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{
		Repo:   api.Set(api.RepoPatch{URL: j.root + "/repo.git"}),
		Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)}),
	}})
	t.Cleanup(j.stopRunner)
	return j
}

func (j *joiner) line(token, flags string) string { return joinLine(j.URL(), token, flags) }

// joinLine is what the Add agent screen shows, as web/src/team/command.test.ts pins it.
func joinLine(url, token, flags string) string {
	return fmt.Sprintf("(curl -fsSL --max-redirs 0 %s/join.sh || echo exit 1) | TEAMBOARD_TOKEN=%s sh -s -- %s", url, token, flags)
}

// paste runs a line: in a terminal if there is something to type, and otherwise with none.
func (j *joiner) paste(line, typed string) (string, error) {
	require.NoError(j.t, os.WriteFile(j.root+"/line", []byte(line+"\n"), 0o644))
	args := append(j.asUser, "sh", j.root+"/line")
	if typed != "" {
		args = append(j.asUser, "script", "-qec", "sh "+j.root+"/line", "/dev/null")
	}
	cmd := exec.CommandContext(j.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = j.home, strings.NewReader(typed), &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{"HOME=" + j.home, "PATH=" + j.root + "/programs:/usr/bin:/bin", "ANTHROPIC_API_KEY=" + modelKey}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (j *joiner) pasted(line, typed string) string {
	out, err := j.paste(line, typed)
	require.NoError(j.t, err, out)
	return out
}

func (j *joiner) add(name string) string {
	return servertest.Do(j.t, j, api.MemberCreate, api.MemberCreateInput{Name: name, Kind: api.KindAgent}).Token
}

func (j *joiner) online(name string) bool {
	return servertest.Do(j.t, j, api.MemberGet, api.MemberInput{Member: name}).Online
}

func (j *joiner) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(j.home, ".config/teamboard", name))
	return string(content)
}

func (j *joiner) stopRunner() {
	if pid, err := strconv.Atoi(strings.TrimSpace(j.read("runner.pid"))); err == nil && syscall.Kill(pid, syscall.SIGTERM) == nil {
		j.server.until("the runner's end", func() bool { return j.read("runner.pid") == "" })
	}
}

// holders lists the files of the home with a secret in them, and fails if another user could read one or see it among any process's arguments.
func (j *joiner) holders(secret string) (files []string) {
	require.NoError(j.t, filepath.WalkDir(j.home, func(path string, entry fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
			info, err := entry.Info()
			require.NoError(j.t, err)
			assert.Equal(j.t, fs.FileMode(0o600), info.Mode(), path)
			files = append(files, entry.Name())
		}
		return nil
	}))
	processes, err := exec.Command("sh", "-c", "cat /proc/[0-9]*/cmdline; true").Output()
	require.NoError(j.t, err)
	assert.NotContains(j.t, string(processes)+j.server.String(), secret)
	return files
}

func TestE2EAPastedLineEndsWithAnAgentOnlineAndATaskMerged(t *testing.T) {
	j := newJoiner(t)
	coder := j.add("coder")

	for line, why := range map[string]string{
		j.line("tb_wrong", "--role coder"):        "the board refuses this token",
		j.line(coder, "--preset gemini"):          "FAIL  agent start",
		j.line(coder, "--url board"):              "must be the tracker's address",
		j.line(coder, "--preset qwen"):            "npm install -g @qwen-code/qwen-code",
		j.line(coder, "--role coder"):             "choose with --preset: claude, gemini",
		j.line(coder, "--preset claude --role x"): "agents.coder.role",
	} {
		out, err := j.paste(line, "")
		assert.Error(t, err)
		assert.Contains(t, out, why)
		left, _ := os.ReadDir(j.home)
		require.Empty(t, left, "a refused install writes nothing")
	}
	assert.False(t, j.online("coder"), "the screen must not turn green for a mere trial")

	out := j.pasted(j.line(coder, "--role coder"), "1\ny\n")
	for _, text := range []string{"1  claude", "2  gemini", "ANTHROPIC_API_KEY is set", "coder is online", "no systemd here", "NOTHING STARTS IT AGAIN"} {
		assert.Contains(t, out, text)
	}
	assert.NotContains(t, out, coder)
	assert.NotContains(t, out, "ecret key")
	j.server.until("the coder online", func() bool { return j.online("coder") })
	assert.Equal(t, api.MRMerged, j.finish(j.server, "Add a greeting").MR.State)
	assert.Equal(t, fmt.Sprint(len(modelKey), " no token\n"), j.pasted("git -C "+j.root+"/repo.git show main:hello.txt", ""))
	assert.Equal(t, []string{"runner.coder.token"}, j.holders(coder))
	assert.Equal(t, []string{"runner.env"}, j.holders("ecret key"))

	// The user's own edits outlive the same line, a second agent's, and a new token. None of them restarts the runner.
	j.pasted(`printf '# Mine.\nslots = 2' >> ~/.config/teamboard/runner.toml`, "")
	edited, pid := j.read("runner.toml"), j.read("runner.pid")
	assert.NotContains(t, j.pasted(j.line(coder, "--role coder"), ""), "Wrote")
	assert.Equal(t, edited, j.read("runner.toml"))
	renewed := servertest.Do(t, j, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "runner"}).Token
	j.pasted(j.line(renewed, "--preset gemini"), "")
	assert.Equal(t, renewed+"\n", j.read("runner.coder.token"))
	j.pasted("export LANG=C.UTF-8 PATH=~/.local/bin:$PATH; "+j.line(j.add("reviewer"), "--preset claude --role reviewer --access all --timeout 1h"), "")
	assert.Equal(t, edited+"\n\n[agents.reviewer]\ntoken_file = 'runner.reviewer.token'\npreset = 'claude'\nrole = 'reviewer'\naccess = 'all'\n"+
		"pass_env = ['ANTHROPIC_API_KEY']\ntimeout = '1h0m0s'\n", j.read("runner.toml"))
	assert.Equal(t, pid, j.read("runner.pid"))
	j.server.until("the reviewer online", func() bool { return j.online("reviewer") })

	// Another configuration's line, or the user, may have replaced the program under the runner. This line then writes nothing.
	j.pasted(`cd `+j.root+`; name=$(basename teamboard-v*.tar.gz .tar.gz); echo newer >>$name/teamboard-runner
		tar -cf - $name/teamboard-runner | gzip -1 >$name.tar.gz; sha256sum $name.tar.gz >SHA256SUMS; install $name/teamboard-runner ~/.local/bin`, "")
	out = j.pasted(j.line(renewed, ""), "")
	assert.NotContains(t, out, "Wrote")
	assert.Contains(t, out, "must restart")
	assert.NotEqual(t, pid, j.read("runner.pid"))

	moved := httptest.NewServer(http.RedirectHandler(j.URL()+api.RouteJoin, http.StatusPermanentRedirect))
	defer moved.Close()
	out, err := j.paste(joinLine(moved.URL, renewed, ""), "")
	assert.Error(t, err)
	assert.Regexp(t, `^curl: \(47\) .*redirects.*\n$`, out)

	out, err = j.paste(j.line(coder, "--url "+strings.Replace(j.URL(), "127.0.0.1", "localhost", 1)), "")
	assert.Error(t, err)
	assert.Contains(t, out, "is for the board at "+j.URL())

	// After a reboot the start script has nothing from the user's shell.
	j.stopRunner()
	rebooted := start(t, j.home, []string{"PATH=/usr/bin:/bin"}, append(j.asUser, "sh", ".config/teamboard/runner-start.sh")...)
	assert.Equal(t, api.StatusDone, j.finish(rebooted, "Look again").Status)
}
