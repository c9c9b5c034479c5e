package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/runner/internal/doctor"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/service"
	"uix.su/teamboard/runner/internal/setup"
)

// Installation is one agent to add to this user's runner.
type Installation struct {
	// File is the configuration to make or to add to, ~/.config/teamboard/runner.toml unless given.
	File string
	// URL defaults to the file's, and WorkDir is only for a new file.
	URL, WorkDir string
	// Agent has its token in Token, or else in TEAMBOARD_TOKEN. With neither Preset nor Command, the installed programs are offered.
	Agent Agent
	// CopyTo, if set, is the directory into which this program is copied, to be run from there.
	CopyTo string
	// In gives the answers to questions. Without it, none is asked.
	In  io.Reader
	Out io.Writer
}

// Install tries an agent, adds it to the configuration, and has systemd or launchd keep the runner going. It returns once the
// agent is connected. It writes nothing if the trial fails. It gives this process the environment that the service will have.
func Install(ctx context.Context, in Installation) error {
	i := &installer{Installation: in, Dialogue: setup.NewDialogue(in.In, in.Out)}
	for _, step := range []func(context.Context) error{i.read, i.identify, i.configure, i.try} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%w\nNothing was installed. Mend this, and run the same line again", err)
		}
	}
	manager := service.Choose(ctx, i.layout.Service)
	restart, err := i.write(manager)
	if err != nil {
		return err
	}
	return i.start(ctx, manager, restart)
}

type installer struct {
	Installation
	*setup.Dialogue
	layout setup.Layout
	env    *setup.Environment
	// file and tokenFile are read first and written last. config is what file will hold.
	file, tokenFile *setup.File
	config          Config
	// member is the agent's name on the board, and table its name in the configuration.
	member, table string
	// ownUnit says that the user wrote the manager's file, so the runner may hold no pid file.
	ownUnit bool
}

func (i *installer) read(ctx context.Context) (err error) {
	if i.Agent.Token, err = (Config{}).token(i.Agent); err != nil {
		return err
	}
	if i.layout, err = setup.NewLayout(Config{}.path(i.File)); err != nil {
		return err
	}
	if i.file, err = setup.Read(i.layout.Config, 0o640); err != nil {
		return err
	}
	if i.config, err = parse(i.file.Path, i.file.Old); err != nil {
		return err
	}
	if i.env, err = setup.ReadEnvironment(ctx, i.layout); err != nil {
		return err
	}
	// The service will have neither this token in its environment nor, outside macOS, the shell's ssh-agent.
	_, _ = os.Unsetenv(defaultTokenEnv), os.Unsetenv(defaultTokenEnv+"_FILE")
	if runtime.GOOS != "darwin" {
		_ = os.Unsetenv("SSH_AUTH_SOCK")
	}
	if i.CopyTo != "" {
		i.CopyTo = absolute(".", i.CopyTo)
	}
	i.env.KeepSurroundings(i.CopyTo)
	return cmp.Or(i.settleURL(), i.env.Apply())
}

func (i *installer) identify(ctx context.Context) error {
	me, err := member.IdentifyPromptly(ctx, i.trialClient(i.Agent.Token))
	if api.CodeOf(err) == api.CodeUnauthenticated {
		return fmt.Errorf("%s refuses this token. Open the agent on the Team page, and choose Connect again for a new line", i.URL)
	} else if err != nil {
		return fmt.Errorf("the tracker at %s: %w", i.URL, err)
	}
	i.member = me.Name
	return nil
}

func (i *installer) trialClient(token string) *client.Client { return trialClient(i.URL, token) }

// try is the doctor's examination of this one agent, in a directory that it then removes.
func (i *installer) try(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "teamboard-install-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	trial := i.config
	trial.WorkDir = scratch
	views, err := trial.views()
	if err != nil {
		return err
	}
	for _, view := range views {
		if view.name == i.table {
			patient := view.patient()
			patient.NewClient = func() (*client.Client, error) { return i.trialClient(i.Agent.Token), nil }
			patient.ReposOptional = true
			err = doctor.Run(ctx, []doctor.Agent{patient}, append(trial.secrets(), i.Agent.Token), i.Out)
		}
	}
	return err
}

// write reports whether a running runner must be replaced. It reads its configuration and its tokens again by itself.
func (i *installer) write(manager service.Manager) (restart bool, err error) {
	program, err := i.program()
	if err != nil {
		return false, err
	}
	script, err := setup.Read(i.layout.Script, 0o700)
	if err != nil {
		return false, err
	}
	if !ours(script) {
		return false, fmt.Errorf("%s is in the way, and nothing was written. Move it, and run the same line again", script.Path)
	}
	script.New = []byte(i.layout.StartScript(program.Path))
	files := []*setup.File{script}
	if path, content := manager.File(); path != "" {
		unit, err := setup.Read(path, 0o644)
		if err != nil {
			return false, err
		}
		if i.ownUnit = !ours(unit); i.ownUnit {
			i.Say("%s is your own, and stays as it is. It should run: sh %s", path, shellword.Quote(script.Path))
		} else {
			unit.New = []byte(content)
			files = append(files, unit)
		}
	}
	for _, file := range files {
		restart = restart || file.Changed()
	}
	// The configuration goes last, so it never names what is not there yet.
	files = append([]*setup.File{program, i.env.File}, files...)
	if i.tokenFile != nil {
		files = append(files, i.tokenFile)
	}
	files = append(files, i.file)
	if err := setup.Save(filepath.Dir(i.file.Path), files...); err != nil {
		return false, err
	}
	for _, file := range files {
		if file.Changed() {
			i.Say("Wrote %s", file.Path)
		}
	}
	return restart || i.ownUnit || !i.layout.Current(service.Holder(i.layout.PIDFile), program.Path), nil
}

func ours(file *setup.File) bool {
	return len(file.Old) == 0 || bytes.Contains(file.Old, []byte(service.Mark))
}

// program returns the runner that the service is to run: this one, or its copy.
func (i *installer) program() (*setup.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	self, err := setup.Read(path, 0o755)
	if err != nil || i.CopyTo == "" {
		return self, err
	}
	program, err := setup.Read(filepath.Join(i.CopyTo, setup.ProgramName), 0o755)
	program.New = self.Old
	return program, err
}

func (i *installer) start(ctx context.Context, manager service.Manager, restart bool) error {
	if restart && service.Holder(i.layout.PIDFile) != 0 {
		i.Say("The runner must restart, to take up its new program or environment. It first pushes its agents' work, and gives their tasks back.")
	}
	if err := manager.Start(ctx, restart); err != nil {
		return fmt.Errorf("the agent is saved, but the runner could not be started: %w", err)
	}
	i.Say("Waiting for %s to connect.", i.member)
	var holder int
	connected := func() bool {
		holder = service.Holder(i.config.connectedFile(i.member))
		return holder != 0 && (i.ownUnit || holder == service.Holder(i.layout.PIDFile))
	}
	service.Await(ctx, host.StartTimeout, func() bool { return connected() || holder != 0 || manager.GaveUp(ctx) })
	switch {
	case connected():
		i.Say("\n%s is online at %s.\n%s\n  To check it: sh %s doctor", i.member, i.URL, manager.Advice(), shellword.Quote(i.layout.Script))
		return nil
	case holder != 0:
		return fmt.Errorf("the agent is saved, but another runner, process %d, already works as %s. Stop that one, and run the same line again", holder, i.member)
	}
	return fmt.Errorf("%s is saved, but has not connected. Mend this, and run the same line again. The runner's log ends:\n%s",
		i.member, manager.Log(context.WithoutCancel(ctx)))
}
