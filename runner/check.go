package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/process"
)

// sshFailure is the exit status by which ssh reports its own failure.
const sshFailure = 255

// check runs a command on exactly what was submitted. Whatever keeps the command
// from giving its own verdict is inconclusive.
func (r *run) check(ctx context.Context) error {
	defer r.removeScratch()
	report := api.CheckReportInput{RunWrite: r.fence()}
	if err := r.judge(ctx, &report); err != nil {
		report.State, report.Output = api.CheckInconclusive, strings.TrimSpace(report.Output+"\n"+err.Error())
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	report.Output = r.text(report.Output, 2*maxOutput)
	_, err := api.CheckReport.Call(ctx, r.w.socket, report)
	if err == nil {
		r.Ended(api.EndCompleted)
	}
	return err
}

func (r *run) judge(ctx context.Context, report *api.CheckReportInput) error {
	command, err := r.lookup(r.Check)
	if err != nil {
		return err
	}
	task, err := api.TaskGet.Call(ctx, r.w.socket, api.TaskInput{Task: r.Task})
	if err != nil {
		return err
	}
	if err := r.openSubmission(ctx, task.Submitted); err != nil {
		return err
	}
	passed, output, err := r.attempt(ctx, command)
	evidence, evidenceErr := r.keepEvidence(ctx, command)
	report.State, report.Output, report.Evidence = api.CheckFail, output, evidence
	if err := errors.Join(err, evidenceErr); err != nil || !passed {
		return err
	}
	if len(command.RedGreen) > 0 {
		if passed, output, err = r.red(ctx, command); err != nil {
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
func (r *run) attempt(ctx context.Context, command Command) (passed bool, output string, err error) {
	if err := r.setUp(ctx); err != nil {
		return false, "", err
	}
	output, err = r.execute(ctx, command)
	if exit, ok := errors.AsType[*process.ExitError](err); ok && (r.w.agent.SSH == nil || exit.Code != sshFailure) {
		return false, strings.TrimSpace(output + "\n" + exit.Error()), nil
	}
	return err == nil, output, err
}

// red reports whether the change's tests fail without the rest of it, and explains.
func (r *run) red(ctx context.Context, command Command) (bool, string, error) {
	if r.Git == nil || r.Git.Base == "" || r.Git.Head == "" {
		return false, "A red-then-green check needs a change to a repository, and none was submitted.", nil
	}
	// The command has run in the first directory, and may have changed anything there.
	if err := r.openScratch(ctx); err != nil {
		return false, "", err
	}
	changed, err := r.dir.Changed(ctx, r.Git.Base, r.Git.Head)
	tests := matching(changed, command.RedGreen)
	if err != nil || len(tests) == 0 {
		return false, fmt.Sprintf("The change has no test file (%s). Add a test that fails without the fix.", strings.Join(command.RedGreen, ", ")), err
	}
	if err := r.dir.Graft(ctx, r.Git.Base, r.Git.Head, tests); err != nil {
		return false, "", err
	}
	passed, output, err := r.attempt(ctx, command)
	if passed {
		return false, fmt.Sprintf("The tests in %s pass without the fix, so they do not show the bug:\n%s", strings.Join(tests, ", "), output), nil
	}
	return true, "With only the tests applied to the base, the command fails, as it should:\n" + output, err
}

// keepEvidence uploads the files that the command's patterns name, before the directory goes.
func (r *run) keepEvidence(ctx context.Context, command Command) ([]string, error) {
	if len(command.Evidence) == 0 {
		return nil, nil
	}
	files, err := r.dir.Files(ctx)
	if err != nil {
		return nil, err
	}
	files = matching(files, command.Evidence)
	if slices.Sort(files); len(files) > maxUploads {
		r.transcript.Note(fmt.Sprintf("Only the first %d of %d evidence files are kept.", maxUploads, len(files)))
	}
	return r.Upload(ctx, files[:min(len(files), maxUploads)], true)
}

// matching keeps the files that a pattern names. One with no slash names a file at any depth.
func matching(files, patterns []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, file) || !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(file))
		})
	})
}
