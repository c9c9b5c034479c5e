// Package executor runs the commands of the runner's configuration in a
// workspace, with no shell and no model: a project's setup, a check, or a task's command.
package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/process"
	"uix.su/teamboard/runner/internal/workspace"
)

// sshFailure is the exit status by which ssh reports its own failure.
const sshFailure = 255

// Executor runs commands on one agent's host.
type Executor struct {
	host    host.Host
	project func(key string) Project
}

// New returns an Executor that finds a project's commands with project.
func New(host host.Host, project func(key string) Project) *Executor {
	return &Executor{host: host, project: project}
}

// Lookup finds a project's command by the name that the tracker knows.
func (e *Executor) Lookup(project, name string) (Command, error) {
	command, ok := e.project(project).Commands[name]
	if !ok {
		return Command{}, words.Error("runner.no_command", "command", strconv.Quote(name), "project", project)
	}
	return command, nil
}

// SetupLine is a project's setup as a person would type it.
func (e *Executor) SetupLine(project string) string {
	return e.project(project).Setup.Line()
}

// SetUp runs the project's setup.
func (e *Executor) SetUp(ctx context.Context, w *workspace.Workspace) error {
	setup := e.project(w.Run.Project).Setup
	if len(setup.Run) == 0 {
		return nil
	}
	if output, err := e.Run(ctx, w, setup); err != nil {
		// Not wrapped: its exit status must never pass for a check's.
		return words.New("runner.setup", "cause", err, "output", output)
	}
	return nil
}

// Run runs a command, shows it in the transcript and returns the end of its output.
func (e *Executor) Run(ctx context.Context, w *workspace.Workspace, command Command) (string, error) {
	log, err := e.RunForLog(ctx, w, command)
	return ending(log), err
}

// RunForLog is Run for a caller that wants the whole output.
func (e *Executor) RunForLog(ctx context.Context, w *workspace.Workspace, command Command) (string, error) {
	r, timeout := w.Run, command.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, words.Error("runner.timeout", "time", timeout))
	defer cancel()
	entry := api.Entry{Kind: api.EntryTool, ID: r.NextStepID(), Text: strings.Join(command.Run, " "), Status: "in_progress"}
	r.Transcript.Add(entry)

	output := newOutput(maxLog)
	err := e.host.In(w.Space).Exec(ctx, checkout.Command{Args: command.Run, Dir: w.Dir.Path, Stdout: output, Stderr: output,
		Env: append(checkout.Identity(r.Member), process.Environment(command.PassEnv, command.Env)...)})
	if err != nil {
		// What the checkout lacks may be why the command failed.
		for _, gap := range w.Dir.Gaps {
			_, _ = fmt.Fprint(output, "\n", gap) // it cannot fail
		}
	}
	log := output.masked(r.Mask)
	entry.Status, entry.Output = "completed", ending(log)
	if err != nil {
		entry.Status = "failed"
	}
	r.Transcript.Add(entry)
	return log, err
}

// OwnExit picks from an error of Run the status with which the command itself exited.
// A time-out, a missing program and a broken SSH connection have none.
func (e *Executor) OwnExit(err error) (*process.ExitError, bool) {
	exit, ok := errors.AsType[*process.ExitError](err)
	return exit, ok && (e.host.SSH == nil || exit.Code != sshFailure)
}

// KeepEvidence uploads the files that the command's patterns name, before the directory goes.
func KeepEvidence(ctx context.Context, w *workspace.Workspace, command Command) ([]string, error) {
	if len(command.Evidence) == 0 {
		return nil, nil
	}
	files, err := w.Dir.Files(ctx)
	if err != nil {
		return nil, err
	}
	files = Matching(files, command.Evidence)
	if slices.Sort(files); len(files) > workspace.MaxUploads {
		w.Run.Transcript.Note(fmt.Sprintf("Only the first %d of %d evidence files are kept.", workspace.MaxUploads, len(files)))
	}
	return w.Upload(ctx, files[:min(len(files), workspace.MaxUploads)], true)
}
