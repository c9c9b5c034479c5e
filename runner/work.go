package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/transcript"
)

// work gives a task to the agent in the task's own checkout, and saves that however the run ends.
func (r *run) work(ctx context.Context) (err error) {
	brief, err := r.brief(ctx)
	if err != nil {
		return err
	}
	err = r.awaitRemote(ctx, func() (err error) {
		r.checkout, err = r.w.store.Open(ctx, *r.task, r.Git)
		return err
	})
	if err != nil {
		return fmt.Errorf("prepare the checkout: %w", err)
	}
	defer r.w.markUntidy(r.Task)
	defer r.checkout.Close()
	r.dir, brief.Continued = r.checkout.Dir, r.checkout.Continued
	for _, note := range r.checkout.Notes {
		r.tell(note)
	}
	if r.Git == nil && r.checkout.Fresh {
		if err := r.placeSubmitted(ctx, brief.Task.Submitted); err != nil {
			return err
		}
	}
	if err := r.prepare(ctx, brief); err != nil {
		return err
	}

	saving, stopSaving := context.WithCancel(ctx)
	var saver sync.WaitGroup
	saver.Go(func() {
		for pause(saving, r.w.config.SaveInterval.or(defaultSaveInterval)) && !r.over.Load() {
			r.Save(saving)
		}
	})
	err = r.converse(ctx, brief)
	stopSaving()
	saver.Wait()
	if failed := r.checkout.Save(r.last); failed != nil {
		r.tell(fmt.Sprintf("The work could not be pushed, and stays on the runner's host in %s: %v", r.dir.Path, failed))
	}
	return err
}

// prepare runs the project's setup. Where the task's own work or a conflict's
// markers may be what breaks it, only the agent can mend that, so it is told.
func (r *run) prepare(ctx context.Context, brief *prompt.Brief) error {
	if r.checkout.Record().Prepared {
		return nil
	}
	changed := r.checkout.Continued || r.Git != nil && r.Git.Start != r.Git.BaseBranch || r.Git == nil && len(brief.Task.Submitted) > 0
	switch err := r.setUp(ctx); {
	case err == nil:
		r.remember(func(record *checkout.Record) { record.Prepared = true })
	case !changed || ctx.Err() != nil:
		return err
	default:
		brief.Remarks = append(brief.Remarks, fmt.Sprintf("Mend this, and then run `%s` yourself: on this task's work, %s",
			strings.Join(r.w.config.project(r.Project).Setup, " "), r.text(err.Error(), maxReason)))
	}
	return nil
}

// Save pushes unfinished work to the run's ref. After a failure the next save tries again.
func (r *run) Save(ctx context.Context) {
	if r.checkout == nil {
		return
	}
	if err := r.checkout.Save(ctx); err != nil && ctx.Err() == nil {
		r.log.Warn("cannot save the work", "error", r.text(err.Error(), maxReason))
		r.transcript.Note("The work could not be saved: " + err.Error())
	}
}

// Commit commits what is left and pushes it, for a submission.
func (r *run) Commit(ctx context.Context, result string) (string, error) {
	if r.over.Load() {
		return "", errOver
	}
	title := strings.Join(strings.Fields(r.task.Title), " ")
	head, err := r.checkout.Commit(ctx, fmt.Sprintf("%s: %s\n\n%s\n", r.Task, title, transcript.Clip(result, 2000)))
	if _, ok := errors.AsType[*checkout.PushError](err); ok {
		r.transcript.Note("The push failed: " + err.Error())
	}
	return head, err
}

func (r *run) remember(change func(*checkout.Record)) {
	if r.checkout == nil {
		return
	}
	if err := r.checkout.Update(change); err != nil {
		r.log.Warn("cannot store the checkout's record", "error", err)
	}
}

// tell says in the task's thread what a person should know. It names no run, since that may have ended.
func (r *run) tell(text string) {
	text = r.text(text, maxReason)
	r.log.Warn(text)
	r.transcript.Note(text)
	// Git quotes addresses such as git@host, which must not wake anybody.
	_, err := api.ChatSend.Call(r.last, r.w.socket, api.ChatSendInput{Task: r.Task, Text: strings.ReplaceAll(text, "@", "@\u200b")})
	if err != nil {
		r.log.Warn("cannot write in the task's thread", "error", err)
	}
}
