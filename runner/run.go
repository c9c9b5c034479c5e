package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/transcript"
)

// maxReason bounds why a run failed, which may quote a program's output.
const maxReason = 4000

// run is a run that this runner carries out.
type run struct {
	api.Run
	w        *worker
	task     *api.Task
	messages []api.Event

	log        *slog.Logger
	token      string
	mask       *transcript.Mask
	transcript *transcript.Writer
	// last serves for saving and reporting after the work itself has been cancelled.
	last  context.Context
	abort context.CancelCauseFunc
	// over is set once the tracker has ended the run.
	over atomic.Bool

	dir checkout.Dir
	// checkout is set in a work run, whose directory lasts.
	checkout *checkout.Checkout
	// steps counts the commands that the runner itself has run there.
	steps int

	inbox                 inbox
	doubt, mail, answered signal
	// asking is held while a permission request waits, and waiting counts such requests.
	asking  sync.Mutex
	waiting atomic.Int32
}

// perform carries out a run, and ends it truthfully whatever happens.
func (w *worker) perform(ctx, last context.Context, offered offer) {
	r := w.newRun(last, offered)
	work, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r.abort = abort
	w.track(r.ID, r)
	defer w.track(r.ID, nil)

	leased, release := context.WithCancel(last)
	var background sync.WaitGroup
	background.Go(func() { r.keepLease(leased) })
	defer background.Wait()
	defer release()

	r.log.Info("run started")
	err := r.do(work)
	r.finish(err, ctx.Err() != nil)
}

func (w *worker) newRun(last context.Context, offered offer) *run {
	r := &run{Run: *offered.run, w: w, task: offered.task, messages: offered.messages, last: last,
		token: tools.NewToken(), doubt: newSignal(), mail: newSignal(), answered: newSignal()}
	r.log = w.log.With("run", r.ID, "kind", r.Kind, "task", r.Task)
	r.mask = transcript.NewMask(append(w.config.secrets(), r.token)...)
	r.transcript = transcript.New(w.socket, r.ID, r.mask, r.log)
	if url := w.config.project(r.Project).RepoURL; url != "" && r.Git != nil {
		r.Git.URL = url
	}
	return r
}

func (w *worker) track(id string, r *run) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.runs[id] = r; r == nil {
		delete(w.runs, id)
	}
}

func (r *run) do(ctx context.Context) error {
	switch {
	case r.Kind == api.RunCheck:
		return r.check(ctx)
	case r.Kind == api.RunWork && r.task.Command != nil:
		return r.runCommand(ctx)
	case !r.w.agent.hasModel():
		return errors.New("this agent has no model, and only runs checks and commands")
	case r.Kind == api.RunWork:
		return r.work(ctx)
	case r.Kind == api.RunReview:
		return r.review(ctx)
	case r.Kind == api.RunReply:
		return r.reply(ctx)
	}
	return fmt.Errorf("this runner does not know %s runs; upgrade it", r.Kind)
}

// finish sends the transcript first, so that it is whole when the end is announced.
func (r *run) finish(err error, stopping bool) {
	end := api.RunEndInput{RunWrite: r.fence(), EndReason: api.EndCompleted}
	switch {
	case err == nil || r.over.Load():
	case stopping:
		end.EndReason, end.Cause, end.Reason = api.EndReleased, api.CauseShutdown, "The runner was told to stop."
	default:
		end.EndReason, end.Cause, end.Reason = api.EndFailed, agent.Cause(err), r.text(err.Error(), maxReason)
	}
	if end.Reason != "" {
		r.transcript.Note(end.Reason)
	}
	ctx, cancel := context.WithTimeout(r.last, 10*time.Minute)
	defer cancel()
	if err := r.transcript.Close(ctx); err != nil {
		r.log.Warn("the end of the transcript was not delivered", "error", err)
	}
	if r.over.Load() {
		return
	}
	if _, err := api.RunEnd.Call(ctx, r.w.socket, end); err != nil && api.CodeOf(err) != api.CodeLeaseLost {
		r.log.Warn("cannot end the run; its lease will expire", "error", err)
	}
	r.Ended(end.EndReason)
	if end.EndReason == api.EndFailed {
		r.log.Warn("run failed", "reason", end.Reason)
	}
}

func (r *run) fence() api.RunWrite { return api.RunWrite{Run: r.ID} }

// text makes a program's words fit to send to the tracker.
func (r *run) text(text string, limit int) string { return transcript.Clip(r.mask.Text(text), limit) }
