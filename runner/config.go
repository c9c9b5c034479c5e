package runner

import (
	"log/slog"
	"time"

	"uix.su/teamboard/runner/internal/process"
)

// Config is a runner's whole configuration. Everything that it executes is named here.
type Config struct {
	URL     string `toml:"url"`
	WorkDir string `toml:"work_dir"`
	// SaveInterval is how often a working agent's checkout is pushed to its run's ref.
	SaveInterval Duration `toml:"save_interval"`
	// KeepIdle is how long the checkout of an open task outlives its last run, once it is pushed.
	KeepIdle Duration `toml:"keep_idle"`

	Agents   map[string]Agent     `toml:"agents"`
	Commands map[string]Command   `toml:"commands"`
	Projects map[string]Project   `toml:"projects"`
	MCP      map[string]MCPServer `toml:"mcp"`

	// File is where the configuration was read from. Sandboxes hide it.
	File string `toml:"-"`
	// PIDFile, if set, holds the process's id while it runs, and keeps a second runner with that file from starting.
	PIDFile string       `toml:"-"`
	Logger  *slog.Logger `toml:"-"`
}

// Agent is one member of the team. With neither Preset nor Command it has no
// model, and only runs checks and commands.
type Agent struct {
	// TokenEnv names the variable with the member's token, unless TokenFile or Token is set.
	TokenEnv    string `toml:"token_env"`
	TokenFile   string `toml:"token_file"`
	Token       string `toml:"-"`
	GitTokenEnv string `toml:"git_token_env"`

	Preset    string   `toml:"preset"`
	Command   []string `toml:"command"`
	Role      string   `toml:"role"`
	Model     string   `toml:"model"`
	Mode      string   `toml:"mode"`
	Reasoning string   `toml:"reasoning"`
	// Profiles are the other models that a task may pick for its work, by name.
	Profiles map[string]Profile `toml:"profiles"`
	// MCP names servers of Config.MCP, beside those that the role names.
	MCP []string `toml:"mcp"`

	Capabilities []string `toml:"capabilities"`
	Slots        int      `toml:"slots"`

	Access    string   `toml:"access"`
	MaxAccess string   `toml:"max_access"`
	Network   *bool    `toml:"network"`
	Allow     []string `toml:"allow"`
	Deny      []string `toml:"deny"`

	PassEnv []string          `toml:"pass_env"`
	Env     map[string]string `toml:"env"`

	Timeout           Duration `toml:"timeout"`
	StallTimeout      Duration `toml:"stall_timeout"`
	PermissionTimeout Duration `toml:"permission_timeout"`

	Sandbox      bool     `toml:"sandbox"`
	SandboxWrite []string `toml:"sandbox_write"`
	SandboxRead  []string `toml:"sandbox_read"`
	SandboxHide  []string `toml:"sandbox_hide"`
	SSH          *SSH     `toml:"ssh"`
}

// Profile replaces an agent's Model, its Reasoning or both.
type Profile struct {
	Model     string `toml:"model"`
	Reasoning string `toml:"reasoning"`
}

// SSH puts an agent and its checkouts on another host.
type SSH struct {
	// Host is host or user@host.
	Host string `toml:"host"`
	Port int    `toml:"port"`
	// HostKey is the only key that the host may show.
	HostKey      string `toml:"host_key"`
	IdentityFile string `toml:"identity_file"`
	// WorkDir is on that host: absolute, or under its home directory.
	WorkDir string `toml:"work_dir"`
}

func (s *SSH) transport() *process.SSH {
	return &process.SSH{Host: s.Host, Port: s.Port, HostKey: s.HostKey, IdentityFile: s.IdentityFile}
}

// Command is a check, or a task's command. It runs with no shell and no model.
type Command struct {
	Run []string `toml:"run"`
	// Args holds a regular expression for each argument that a task may add.
	Args    []string          `toml:"args"`
	Timeout Duration          `toml:"timeout"`
	PassEnv []string          `toml:"pass_env"`
	Env     map[string]string `toml:"env"`
	// RedGreen holds the patterns of test files. The check must then fail on
	// the base with only those files changed, and pass on the head.
	RedGreen []string `toml:"red_green"`
	// Evidence holds the patterns of files to keep.
	Evidence []string `toml:"evidence"`
}

// Project is this host's view of one project.
type Project struct {
	RepoURL  string             `toml:"repo_url"`
	Setup    []string           `toml:"setup"`
	Commands map[string]Command `toml:"commands"`
}

// MCPServer is a further source of tools: a URL, or a command.
type MCPServer struct {
	URL string `toml:"url"`
	// TokenEnv names the variable with the URL's bearer token.
	TokenEnv string            `toml:"token_env"`
	Command  []string          `toml:"command"`
	PassEnv  []string          `toml:"pass_env"`
	Env      map[string]string `toml:"env"`
}

// Duration is written with a unit, as in "30m". Zero stands for the default.
// It is a struct so that a bare number is refused rather than read as nanoseconds.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

func (d Duration) or(fallback time.Duration) time.Duration {
	if d.Duration == 0 {
		return fallback
	}
	return d.Duration
}

// What applies where the configuration is silent.
const (
	DefaultURL          = "http://127.0.0.1:8080"
	DefaultWorkDir      = "~/teamboard-work"
	DefaultRole         = "coder"
	DefaultTimeout      = 30 * time.Minute
	DefaultStallTimeout = 10 * time.Minute

	defaultTokenEnv          = "TEAMBOARD_TOKEN"
	defaultPermissionTimeout = 10 * time.Minute
	defaultSaveInterval      = 3 * time.Minute
	defaultKeepIdle          = 24 * time.Hour
)
