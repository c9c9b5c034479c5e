package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/sandbox"
)

// openStore prepares the member's directory on the agent's host.
func (w *worker) openStore(ctx context.Context) error {
	token, err := required(w.agent.GitTokenEnv, "a token for the git server")
	if err != nil {
		return err
	}
	member := w.me.Load().Name
	if !filepath.IsLocal(member) {
		return fmt.Errorf("%q cannot name a directory", member)
	}
	root := filepath.Join(w.config.workDir(), member)
	w.store = &checkout.Store{Exec: w.exec, State: filepath.Join(root, "state"), Member: member, Token: token}
	if !w.agent.Sandbox && w.agent.SSH == nil {
		// With no confinement to apply, a supervisor would only double the cost of each step of git.
		w.store.Exec = checkout.Local(process.Environment([]string{"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR"}, w.agent.Env))
	}
	if err := os.MkdirAll(w.store.State, 0o700); err != nil {
		return err
	}
	if ssh := w.agent.SSH; ssh != nil {
		root = path.Join(strings.TrimPrefix(cmp.Or(ssh.WorkDir, DefaultWorkDir), "~/"), member)
	}
	return w.store.Place(ctx, root)
}

var errRunning = errors.New("a runner is already working as this member in this work_dir")

// claimStore keeps other processes out of the checkouts until this one ends.
func (w *worker) claimStore(context.Context) (err error) {
	if w.lock, err = os.OpenFile(filepath.Join(w.store.State, "lock"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return err
	}
	if err = syscall.Flock(int(w.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return errRunning
	}
	return err
}

// exec runs a command where the agent runs and, in a checkout, under the same confinement.
func (w *worker) exec(ctx context.Context, c checkout.Command) error {
	command := process.Command{Args: c.Args, Dir: c.Dir, Env: append(process.Environment(nil, w.agent.Env), c.Env...),
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, SSH: w.ssh()}
	if c.Dir != "" {
		command.Sandbox = w.sandbox(c.Dir, true)
	}
	return process.Run(ctx, command)
}

func (w *worker) ssh() *process.SSH {
	ssh := w.agent.SSH.transport()
	if ssh != nil {
		ssh.IdentityFile = w.config.path(ssh.IdentityFile)
	}
	return ssh
}

func (w *worker) sandbox(dir string, writable bool) *sandbox.Policy {
	if !w.agent.Sandbox {
		return nil
	}
	policy := &sandbox.Policy{Writable: w.config.paths(w.agent.SandboxWrite), Readable: w.config.paths(w.agent.SandboxRead),
		Hidden: append(w.config.private(), w.config.paths(w.agent.SandboxHide)...)}
	if writable {
		policy.Writable = append(policy.Writable, dir)
	} else {
		policy.Readable = append(policy.Readable, dir)
	}
	return policy
}

// env is what the agent, and a project's setup, get beyond the minimal environment.
func (w *worker) env() []string {
	return append(checkout.Identity(w.store.Member), process.Environment(w.agent.PassEnv, w.agent.Env)...)
}

// command resolves a relative program from the configuration's directory, lest a checkout supply it.
func (w *worker) command() []string {
	command := slices.Clone(w.agent.Command)
	if len(command) > 0 && w.agent.SSH == nil && strings.Contains(command[0], "/") {
		command[0] = w.config.path(command[0])
	}
	return command
}

// launch describes the agent's process in a directory.
func (w *worker) launch(dir string, writable bool) agent.Config {
	return agent.Config{Preset: w.agent.Preset, Command: w.command(), Dir: dir, Env: w.env(), SSH: w.ssh(),
		Sandbox: w.sandbox(dir, writable), Model: w.agent.Model, Mode: w.agent.Mode, Reasoning: w.agent.Reasoning}
}

// findProgram fails at once for a missing agent, which would otherwise use up every task's attempts.
func (w *worker) findProgram(context.Context) error {
	if !w.agent.hasModel() || w.agent.SSH != nil || w.agent.Env["PATH"] != "" {
		return nil
	}
	known, _ := preset.Lookup(w.agent.Preset) // validated, or absent
	_, err := exec.LookPath(append(w.command(), known.Command...)[0])
	if err != nil && known.Install != "" {
		return fmt.Errorf("%w; install it with: %s", err, known.Install)
	}
	return err
}

func (w *worker) serverNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.role.MCP, w.agent.MCP))))
}

func (w *worker) servers() ([]agent.Server, error) {
	var servers []agent.Server
	for _, name := range w.serverNames() {
		configured := w.config.MCP[name]
		server := agent.Server{Name: name, URL: configured.URL, Command: configured.Command, Env: map[string]string{}}
		token, err := required(configured.TokenEnv, "the token of the MCP server "+name)
		if err != nil {
			return nil, err
		} else if token != "" {
			server.Headers = bearer(token)
		}
		for _, pair := range process.Environment(configured.PassEnv, configured.Env) {
			variable, value, _ := strings.Cut(pair, "=")
			server.Env[variable] = value
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func bearer(token string) map[string]string {
	return map[string]string{"Authorization": "Bearer " + token}
}
