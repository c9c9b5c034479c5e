// Package command carries out a task that names a command, whose output is its result.
package command

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/workspace"
)

// Kind performs the work runs of tasks with a command.
type Kind struct {
	tracker    api.Caller
	workspaces *workspace.Opener
	executor   *executor.Executor
}

// New returns a Kind.
func New(tracker api.Caller, workspaces *workspace.Opener, executor *executor.Executor) *Kind {
	return &Kind{tracker: tracker, workspaces: workspaces, executor: executor}
}

// Perform implements run.Kind.
func (k *Kind) Perform(ctx context.Context, r *run.Run) error {
	named := r.Subject.Command
	command, err := k.executor.Lookup(r.Project, named.Name)
	if err != nil {
		return err
	}
	if command, err = command.WithArgs(named.Args); err != nil {
		return words.Error("runner.command", "command", named.Name, "cause", err)
	}
	scratch := k.workspaces.Scratch(r)
	defer scratch.Remove()
	w, err := scratch.Open(ctx)
	if err != nil {
		return err
	}
	if err := k.executor.SetUp(ctx, w); err != nil {
		return err
	}
	output, err := k.executor.Run(ctx, w, command)
	if err != nil {
		return words.Error("runner.command_failed", "command", named.Name, "cause", err, "output", output)
	}
	evidence, err := executor.KeepEvidence(ctx, w, command)
	if err != nil {
		return err
	}
	_, err = api.TaskSubmit.Call(ctx, k.tracker, api.TaskSubmitInput{RunWrite: r.Fence(), Result: output, Attachments: evidence})
	if err == nil {
		r.Lease.Ended(api.EndCompleted)
	}
	return err
}
