package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/sandbox"
	"uix.su/teamboard/runner/internal/transcript"
)

// Doctor tries everything that a run needs, short of calling a model, and says how to mend what fails.
func Doctor(ctx context.Context, config Config, out io.Writer) error {
	workers, err := config.workers()
	if err != nil {
		return err
	}
	d := &doctor{out: out, mask: transcript.NewMask(config.secrets()...)}
	for _, w := range workers {
		d.say("%s", w.name)
		d.examine(ctx, w)
	}
	if d.failed > 0 {
		return fmt.Errorf("%d of the checks failed", d.failed)
	}
	return nil
}

type doctor struct {
	out    io.Writer
	mask   *transcript.Mask
	failed int
}

func (d *doctor) say(format string, args ...any) {
	_, _ = fmt.Fprintln(d.out, d.mask.Text(fmt.Sprintf(format, args...))) // the exit code tells as well
}

func (d *doctor) check(what string, err error, mend string) bool {
	if err == nil {
		d.say("  ok    %s", what)
		return true
	}
	d.failed++
	d.say("  FAIL  %s: %s\n        %s", what, strings.ReplaceAll(err.Error(), "\n", "\n        "), mend)
	return false
}

func (d *doctor) examine(ctx context.Context, w *worker) {
	connected := d.tracker(ctx, w)
	confined := !w.agent.Sandbox || d.check("sandbox", sandbox.Check(ctx), "Install bubblewrap on Linux, or set sandbox = false.")
	if !connected {
		// The rest can still be tried, in a directory that belongs to no member.
		w.me.Store(&api.Member{Name: "_doctor"})
		defer func() { _ = os.RemoveAll(filepath.Join(w.config.workDir(), "_doctor")) }()
	}
	if !d.check("work directory", w.openStore(ctx), "Check work_dir, git_token_env and the ssh settings, and that git is installed where the agent runs.") {
		return
	}
	if connected {
		d.repositories(ctx, w)
	}
	if confined && w.agent.hasModel() {
		d.agent(ctx, w)
	}
}

func (d *doctor) tracker(ctx context.Context, w *worker) bool {
	const mendToken = "Add an agent on the board, or make it a new token, and put that in its token_env or token_file."
	if err := w.newClient(); err != nil {
		return d.check("token", err, mendToken)
	}
	reach, cancel := context.WithTimeout(ctx, startTimeout/6)
	defer cancel()
	socket, err := w.client.Dial(reach, client.SocketOptions{})
	if err == nil {
		_ = socket.Close() // it cannot fail
	} else if api.CodeOf(err) == api.CodeUnauthenticated {
		err = nil
	}
	if !d.check("tracker at "+w.client.URL(), err, "Check url or TEAMBOARD_URL, that the server runs, and that a proxy before it passes WebSocket.") {
		return false
	}
	if err := w.visit(ctx); err != nil {
		return d.check("token", err, mendToken)
	}
	me := w.me.Load()
	d.check("token of "+me.Name, nil, "")
	if me.Paused {
		d.say("  note  it is paused; resume it on the board")
	}
	if !me.Runner && len(w.config.commandNames()) > 0 {
		d.say("  note  it runs no checks or commands until an owner marks it as a runner")
	}
	return true
}

func (d *doctor) repositories(ctx context.Context, w *worker) {
	projects, err := api.ProjectList.Call(ctx, w.client, api.ProjectListInput{Page: api.Page{Limit: api.MaxLimit}})
	if err != nil {
		d.check("projects", err, "See the server's log.")
	}
	for _, project := range projects.Items {
		if project.Repo == nil {
			continue
		}
		url := cmp.Or(w.config.project(project.Key).RepoURL, project.Repo.URL)
		pushes := w.agent.hasModel() && slices.Contains(w.role.Takes, api.RunWork)
		d.check("git access to "+project.Key, w.store.Probe(ctx, url, project.Repo.BaseBranch, pushes),
			"Set git_token_env or give this host a key; if it reaches the repository by another address, set projects."+project.Key+".repo_url.")
	}
}

func (d *doctor) agent(ctx context.Context, w *worker) {
	known, _ := preset.Lookup(w.agent.Preset) // validated, or absent
	if !d.check("agent program", w.findProgram(ctx), "Put it on PATH, or give its path in command.") {
		return
	}
	dir, err := w.store.Scratch(ctx, nil, false)
	if err == nil {
		err = errors.Join(w.tryAgent(ctx, dir), dir.Remove(ctx))
	}
	what, mend := "agent start", "Run it by hand to see why; check model, mode, reasoning and pass_env."
	if w.agent.Model != "" {
		what += " with the model " + w.agent.Model
	}
	if agent.Cause(err) == api.CauseLogin {
		mend = "Sign in with: " + cmp.Or(known.Login, "the agent's own command") + ", or name its API key in pass_env."
	}
	d.check(what, err, mend)
}

func (w *worker) tryAgent(ctx context.Context, dir checkout.Dir) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	config := w.launch(dir.Path, true)
	if config.Servers, err = w.servers(); err != nil {
		return err
	}
	session, err := agent.Start(ctx, config)
	if err == nil {
		session.Close()
	}
	return err
}
