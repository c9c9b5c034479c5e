package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/process"
)

// maxOutput bounds a command's output. Its end is kept, where failures are summed up.
const maxOutput = 64 << 10

// runCommand carries out a task that names a command, whose output is its result.
func (r *run) runCommand(ctx context.Context) error {
	named := r.task.Command
	command, err := r.lookup(named.Name)
	if err != nil {
		return err
	}
	if err := command.accept(named.Args); err != nil {
		return fmt.Errorf("the command %s: %w", named.Name, err)
	}
	command.Run = slices.Concat(command.Run, named.Args)
	defer r.removeScratch()
	if err := r.openScratch(ctx); err != nil {
		return err
	}
	if err := r.setUp(ctx); err != nil {
		return err
	}
	output, err := r.execute(ctx, command)
	if err != nil {
		return fmt.Errorf("the command %s: %w\n%s", named.Name, err, output)
	}
	evidence, err := r.keepEvidence(ctx, command)
	if err != nil {
		return err
	}
	_, err = api.TaskSubmit.Call(ctx, r.w.socket, api.TaskSubmitInput{RunWrite: r.fence(), Result: output, Attachments: evidence})
	if err == nil {
		r.Ended(api.EndCompleted)
	}
	return err
}

func (r *run) lookup(name string) (Command, error) {
	for _, commands := range []map[string]Command{r.w.config.project(r.Project).Commands, r.w.config.Commands} {
		if command, ok := commands[name]; ok {
			return command, nil
		}
	}
	return Command{}, fmt.Errorf("this runner has no command %q for %s", name, r.Project)
}

// accept checks a task's arguments, each whole against the pattern at its place.
func (c Command) accept(args []string) error {
	if len(args) > len(c.Args) {
		return fmt.Errorf("the runner's configuration allows %d arguments, and the task gives %d", len(c.Args), len(args))
	}
	for i, arg := range args {
		pattern := c.Args[i]
		if matched, err := regexp.MatchString(`^(?:`+pattern+`)$`, arg); err != nil || !matched {
			return fmt.Errorf("argument %d, %q, does not match %s", i+1, arg, pattern)
		}
		// A pattern such as [\w.-]+ is rarely meant to let a task pass options.
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(strings.TrimLeft(pattern, "^(?:"), "-") {
			return fmt.Errorf("argument %d, %q, is an option, and its pattern does not begin with a hyphen", i+1, arg)
		}
	}
	return nil
}

// setUp runs the project's setup in the run's directory.
func (r *run) setUp(ctx context.Context) error {
	setup := r.w.config.project(r.Project).Setup
	if len(setup) == 0 {
		return nil
	}
	if output, err := r.execute(ctx, Command{Run: setup, PassEnv: r.w.agent.PassEnv}); err != nil {
		// Not wrapped: its exit status must never pass for a check's.
		return errors.New("the project's setup failed: " + err.Error() + "\n" + output)
	}
	return nil
}

// execute runs a command in the run's directory, shows it in the transcript and returns its output.
func (r *run) execute(ctx context.Context, command Command) (string, error) {
	timeout := command.Timeout.or(r.w.agent.Timeout.or(DefaultTimeout))
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	defer cancel()
	r.steps++
	entry := api.Entry{Kind: api.EntryTool, ID: fmt.Sprint("runner-", r.steps), Text: strings.Join(command.Run, " "), Status: "in_progress"}
	r.transcript.Add(entry)

	// The tail is longer than what is kept, so that a secret cut in two by its start is dropped whole.
	tail := &process.Tail{Max: 2 * maxOutput}
	err := r.w.exec(ctx, checkout.Command{Args: command.Run, Dir: r.dir.Path, Stdout: tail, Stderr: tail,
		Env: append(checkout.Identity(r.Member), process.Environment(command.PassEnv, command.Env)...)})
	output := r.mask.Text(tail.String())
	if len(output) > maxOutput {
		output = "[... cut ...]\n" + strings.ToValidUTF8(output[len(output)-maxOutput:], "")
	}
	entry.Status, entry.Output = "completed", output
	if err != nil {
		entry.Status = "failed"
	}
	r.transcript.Add(entry)
	return output, err
}
