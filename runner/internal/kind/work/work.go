// Package work gives a task to the agent in the task's own checkout, and saves that however the run ends.
package work

import (
	"context"
	"fmt"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
	"uix.su/teamboard/runner/internal/workspace"
)

// Kind performs work runs.
type Kind struct {
	tracker      api.Caller
	workspaces   *workspace.Opener
	executor     *executor.Executor
	model        *conversation.Model
	janitor      *sweep.Janitor
	saveInterval time.Duration
}

// New returns a Kind that pushes unfinished work every saveInterval.
func New(tracker api.Caller, workspaces *workspace.Opener, executor *executor.Executor, model *conversation.Model,
	janitor *sweep.Janitor, saveInterval time.Duration) *Kind {
	return &Kind{tracker: tracker, workspaces: workspaces, executor: executor, model: model, janitor: janitor, saveInterval: saveInterval}
}

// Perform implements run.Kind.
func (k *Kind) Perform(ctx context.Context, r *run.Run) error {
	// Until the agent starts, the run has no work of its own to lose.
	var unpushed error
	lastSaveDone := announceLastSave(r)
	defer func() { lastSaveDone(unpushed == nil) }()
	handed, err := awaitHandover(ctx, k.tracker, r, wait.Sleep)
	if err != nil {
		return words.Error("runner.read", "cause", err)
	}
	brief, err := k.model.Brief(ctx, r)
	if err != nil {
		return err
	}
	w, err := k.workspaces.Task(ctx, r)
	if err != nil {
		return err
	}
	defer k.janitor.Consider(r.Task)
	defer w.Close()
	brief.Commands = k.describeChecks(r.Project, brief.Task.EffectivePolicy.Checks)
	brief.Continued = w.Checkout.Continued
	brief.Remarks = append(brief.Remarks, handed.remarks(r.Member, w.Checkout.From)...)
	var notes []string
	for _, note := range w.Checkout.Notes {
		notes = append(notes, note.String())
	}
	if w.Checkout.Fresh {
		notes = append(notes, w.Dir.Gaps...)
	}
	for _, note := range notes {
		k.warnInThread(r, note)
	}
	if r.Git == nil && w.Checkout.Fresh {
		if err := w.PlaceSubmitted(ctx, brief.Task.Submitted); err != nil {
			return err
		}
	}
	if err := k.setUp(ctx, w, brief); err != nil {
		return err
	}
	if disregarded, err := w.Checkout.Disregarded(ctx); err != nil {
		return err
	} else if len(disregarded) > 0 {
		brief.Remarks = append(brief.Remarks, "The project's setup or a git filter changed "+checkout.Some(disregarded)+
			". Those changes are not submitted, unless the task needs them and you name their paths in `include`.")
	}

	work := saver{run: r, checkout: w.Checkout}
	stopSaving := work.saveEvery(ctx, k.saveInterval)
	err = k.model.Converse(ctx, w, brief, conversation.Terms{Goal: words.New("runner.goal_submit"), Work: work})
	stopSaving()
	if unpushed = w.Checkout.Save(r.Cleanup); unpushed != nil {
		k.warnInThread(r, fmt.Sprintf("The work could not be pushed, and stays on the runner's host in %s: %v", w.Dir.Path, unpushed))
	} else if kept, _ := w.Checkout.LeftBehind(r.Cleanup); kept != "" { // after an error the sweep keeps it too
		k.warnInThread(r, fmt.Sprintf("The checkout has %s. It stays on the runner's host in %s.", kept, w.Dir.Path))
	}
	return err
}

// describeChecks says what the checks do, as far as this runner's configuration has them.
func (k *Kind) describeChecks(project string, names []string) map[string]string {
	described := map[string]string{}
	for _, name := range names {
		command, err := k.executor.Lookup(project, name)
		if err != nil {
			continue
		}
		if described[name] = "it runs `" + command.Line() + "`"; len(command.RedGreen) > 0 {
			described[name] += ", which must also fail when only your changes to " + strings.Join(command.RedGreen, ", ") + " are applied"
		}
	}
	return described
}

// setUp runs the project's setup. Where the task's own work or a conflict's
// markers may be what breaks it, only the agent can mend that, so it is told.
func (k *Kind) setUp(ctx context.Context, w *workspace.Workspace, brief *prompt.Brief) error {
	if w.Record().Prepared || k.executor.SetupLine(w.Run.Project) == "" {
		return nil
	}
	r := w.Run
	changed := w.Checkout.Continued || r.Git != nil && r.Git.Start != r.Git.BaseBranch || r.Git == nil && len(brief.Task.Submitted) > 0
	var err error
	if failed := w.Checkout.Disregard(ctx, func() { err = k.executor.SetUp(ctx, w) }); failed != nil {
		return failed
	}
	switch {
	case err == nil:
		w.Remember(func(record *checkout.Record) { record.Prepared = true })
	case !changed || ctx.Err() != nil:
		return err
	default:
		brief.Remarks = append(brief.Remarks, fmt.Sprintf("Mend this, and then run `%s` yourself: on this task's work, %s",
			k.executor.SetupLine(r.Project), r.Reason(err.Error())))
	}
	return nil
}

// warnInThread says what a person should know. It names no run, since that may have ended.
func (k *Kind) warnInThread(r *run.Run, text string) {
	text = r.Reason(text)
	r.Log.Warn(text)
	r.Transcript.Note(text)
	// Git quotes addresses such as git@host, which must not wake anybody.
	_, err := api.ChatSend.Call(r.Cleanup, k.tracker, api.ChatSendInput{Task: r.Task, Text: strings.ReplaceAll(text, "@", "@\u200b")})
	if err != nil {
		r.Log.Warn("cannot write in the task's thread", "error", err)
	}
}
