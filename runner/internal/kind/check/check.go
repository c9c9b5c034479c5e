// Package check runs a command on exactly what was submitted, and reports its verdict.
package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/workspace"
)

// Kind performs check runs.
type Kind struct {
	tracker    api.Caller
	workspaces *workspace.Opener
	executor   *executor.Executor
}

// New returns a Kind.
func New(tracker api.Caller, workspaces *workspace.Opener, executor *executor.Executor) *Kind {
	return &Kind{tracker: tracker, workspaces: workspaces, executor: executor}
}

// Perform implements run.Kind. Whatever keeps the command from giving its own verdict is inconclusive.
func (k *Kind) Perform(ctx context.Context, r *run.Run) error {
	scratch := k.workspaces.Scratch(r)
	defer scratch.Remove()
	report := api.CheckReportInput{RunWrite: r.Fence()}
	if err := k.judge(ctx, r, scratch, &report); err != nil {
		report.State, report.Output = api.CheckInconclusive, strings.TrimSpace(report.Output+"\n"+err.Error())
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	k.keepLog(ctx, r, &report)
	_, err := api.CheckReport.Call(ctx, k.tracker, report)
	if err == nil {
		r.Lease.Ended(api.EndCompleted)
	}
	return err
}

// keepLog shortens the report's output. The log of a check that did not pass becomes evidence, unless a prompt can quote it whole.
func (k *Kind) keepLog(ctx context.Context, r *run.Run, report *api.CheckReportInput) {
	log := r.Mask.Text(report.Output)
	report.Output = excerpt.Of(log, run.MaxOutput)
	if report.State == api.CheckPass || len(log) <= prompt.MaxCheckOutput {
		return
	}
	id, err := k.workspaces.Attach(ctx, r, prompt.CheckLogName, log)
	if err != nil {
		r.Transcript.Note("The whole log could not be kept: " + err.Error())
		return
	}
	report.Evidence = append([]string{id}, report.Evidence[:min(len(report.Evidence), workspace.MaxUploads-1)]...)
}

func (k *Kind) judge(ctx context.Context, r *run.Run, scratch *workspace.Scratch, report *api.CheckReportInput) error {
	command, err := k.executor.Lookup(r.Project, r.Check)
	if err != nil {
		return err
	}
	task, err := api.TaskGet.Call(ctx, k.tracker, api.TaskInput{Task: r.Task})
	if err != nil {
		return err
	}
	w, err := scratch.OpenSubmission(ctx, task.Submitted)
	if err != nil {
		return err
	}
	passed, output, err := k.attempt(ctx, w, command)
	evidence, evidenceErr := executor.KeepEvidence(ctx, w, command)
	report.State, report.Output, report.Evidence = api.CheckFail, output, evidence
	if err := errors.Join(err, evidenceErr); err != nil || !passed {
		return err
	}
	if len(command.RedGreen) > 0 {
		if passed, output, err = k.failsWithoutFix(ctx, r.Git, scratch, command); err != nil {
			return err
		}
		report.Output = output + "\nOn the head the command passes:\n" + report.Output
	}
	if passed {
		report.State = api.CheckPass
	}
	return nil
}

// attempt returns an error only if the command gave no verdict.
func (k *Kind) attempt(ctx context.Context, w *workspace.Workspace, command executor.Command) (passed bool, output string, err error) {
	if err := k.executor.SetUp(ctx, w); err != nil {
		return false, "", err
	}
	output, err = k.executor.RunForLog(ctx, w, command)
	if exit, ok := k.executor.OwnExit(err); ok {
		return false, strings.TrimSpace(output + "\n" + exit.Error()), nil
	}
	return err == nil, output, err
}

// failsWithoutFix reports whether the change's tests fail without the rest of it, and explains.
func (k *Kind) failsWithoutFix(ctx context.Context, git *api.RunGit, scratch *workspace.Scratch, command executor.Command) (bool, string, error) {
	if git == nil || git.Base == "" || git.Head == "" {
		return false, "A red-then-green check needs a change to a repository, and none was submitted.", nil
	}
	// The command has run in the first directory, and may have changed anything there.
	w, err := scratch.Open(ctx)
	if err != nil {
		return false, "", err
	}
	changed, err := w.Dir.Changed(ctx, git.Base, git.Head)
	tests := executor.Matching(changed, command.RedGreen)
	if err != nil || len(tests) == 0 {
		return false, fmt.Sprintf("The change has no test file (%s). Add a test that fails without the fix.", strings.Join(command.RedGreen, ", ")), err
	}
	if err := w.Dir.Graft(ctx, git.Base, git.Head, tests); err != nil {
		return false, "", err
	}
	passed, output, err := k.attempt(ctx, w, command)
	if passed {
		return false, fmt.Sprintf("The tests in %s pass without the fix, so they do not show the bug:\n%s", strings.Join(tests, ", "), output), nil
	}
	return true, "With only the tests applied to the base, the command fails, as it should:\n" + output, err
}
