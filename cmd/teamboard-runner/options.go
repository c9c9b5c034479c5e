package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"uix.su/teamboard/runner"
)

// options are the flags: a configuration file, or else one agent.
type options struct {
	file, url, workDir, pidFile string
	agent                       runner.Agent
	network                     bool
	agentFlags                  *pflag.FlagSet
}

func (o *options) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.file, "config", "", "a TOML file with any number of agents")
	flags.StringVar(&o.url, "url", "", "the tracker's address, unless the file gives it (default "+runner.DefaultURL+")")
	flags.StringVar(&o.workDir, "work-dir", "", "where checkouts go, unless the file says (default "+runner.DefaultWorkDir+")")
	flags.StringVar(&o.pidFile, "pid-file", "", "a file that holds the runner's process id, and keeps a second one from starting")

	a, f := &o.agent, pflag.NewFlagSet("agent", pflag.ContinueOnError)
	f.StringVar(&a.Preset, "preset", "", "the agent program, one of opencode, opencode2, claude, codex, gemini, deepseek, qwen, pi or copilot")
	f.StringVar(&a.Role, "role", runner.DefaultRole, "architect, coder, reviewer, researcher, or a Markdown file")
	f.StringVar(&a.Model, "model", "", "the model, as the agent names it")
	f.StringVar(&a.Mode, "mode", "", "the agent's session mode")
	f.StringVar(&a.Reasoning, "reasoning", "", "the reasoning effort")
	f.StringSliceVar(&a.Capabilities, "capability", nil, "a capability to offer; may be repeated")
	f.IntVar(&a.Slots, "slots", 1, "how many tasks it works on at once")
	f.StringVar(&a.Access, "access", "", "read-only, execute, read-write or all (default: the role's)")
	f.StringVar(&a.MaxAccess, "max-access", "", "the most that a person can grant it (default all)")
	f.BoolVar(&o.network, "network", false, "allow its fetch and search tools (default: the role's)")
	f.StringSliceVar(&a.PassEnv, "pass-env", nil, "a variable to pass to it, such as an API key; may be repeated")
	f.StringVar(&a.GitTokenEnv, "git-token-env", "", "the variable that holds a token for the git server")
	f.DurationVar(&a.Timeout.Duration, "timeout", runner.DefaultTimeout, "the longest that a run may work")
	f.DurationVar(&a.StallTimeout.Duration, "stall-timeout", runner.DefaultStallTimeout, "the longest that it may be silent")
	f.BoolVar(&a.Sandbox, "sandbox", false, "confine it with bubblewrap")
	f.StringSliceVar(&a.SandboxWrite, "sandbox-write", nil, "a further path that it may write; may be repeated")
	flags.AddFlagSet(f)
	o.agentFlags = f
}

func (o *options) config(command []string) (config runner.Config, err error) {
	if o.file == "" {
		config, err = o.oneAgent(command)
	} else {
		config, err = o.fromFile(command)
	}
	if err != nil {
		return config, err
	}
	// The file wins, so that a TEAMBOARD_URL meant for another program cannot send its tokens elsewhere.
	config.URL, config.WorkDir = cmp.Or(config.URL, o.url), cmp.Or(config.WorkDir, o.workDir)
	config.PIDFile = o.pidFile
	return config, config.Validate()
}

func (o *options) oneAgent(command []string) (runner.Config, error) {
	if o.agent.Preset == "" && len(command) == 0 {
		return runner.Config{}, errors.New("give --preset, an agent's command after --, or --config")
	}
	return runner.Config{Agents: map[string]runner.Agent{filepath.Base(o.agent.Role): o.flagged(command)}}, nil
}

// flagged is the agent that the flags describe. What they leave at its default is zero, so that install does not write it.
func (o *options) flagged(command []string) runner.Agent {
	agent := o.agent
	if agent.Command = command; o.agentFlags.Changed("network") {
		agent.Network = &o.network
	}
	if !o.agentFlags.Changed("slots") {
		agent.Slots = 0
	}
	if !o.agentFlags.Changed("timeout") {
		agent.Timeout = runner.Duration{}
	}
	if !o.agentFlags.Changed("stall-timeout") {
		agent.StallTimeout = runner.Duration{}
	}
	return agent
}

func (o *options) fromFile(command []string) (runner.Config, error) {
	var stray error
	if len(command) > 0 {
		stray = errors.New("with --config, an agent's command goes in the file")
	}
	o.agentFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			stray = fmt.Errorf("with --config, --%s goes in the file", flag.Name)
		}
	})
	if stray != nil {
		return runner.Config{}, stray
	}
	return runner.Load(o.file)
}
