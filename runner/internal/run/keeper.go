package run

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/transcript"
	"uix.su/teamboard/runner/internal/wait"
)

// Settings is what every run takes from the runner's configuration.
type Settings struct {
	// Secrets is called for each run, since a token in a file may be replaced.
	Secrets func() []string
	// RepoURL gives this host's own address for a project's repository, or nothing.
	RepoURL func(project string) string
	// Agent says what is to carry out a run.
	Agent func(Taken) api.RunAgent
	// Suspend is called when a run finds that the agent's program was replaced by one that cannot be made to ask.
	Suspend func(error)
}

// Keeper sees runs through from their take to their end.
type Keeper struct {
	tracker  api.Caller
	live     *Live
	settings Settings
	log      *slog.Logger
}

// NewKeeper returns a Keeper that lists each run in live while it lasts.
func NewKeeper(tracker api.Caller, live *Live, settings Settings, log *slog.Logger) *Keeper {
	return &Keeper{tracker: tracker, live: live, settings: settings, log: log}
}

// Perform has kind carry out a run, and ends it truthfully whatever happens.
// ctx ends when the runner is told to stop, and cleanup when it must give up saving and reporting.
func (k *Keeper) Perform(ctx, cleanup context.Context, taken Taken, kind Kind) {
	work, stopWork := context.WithCancelCause(ctx)
	defer stopWork(nil)
	r := k.open(cleanup, taken, stopWork)
	r.Describe(k.settings.Agent(taken))
	k.live.add(r)
	defer k.live.remove(r)

	leased, stopRenewing := context.WithCancel(cleanup)
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() { r.Lease.keep(leased) })
	defer heartbeats.Wait()
	defer stopRenewing()

	r.Log.Info("run started")
	err := kind.Perform(work, r)
	k.finish(r, err, ctx.Err() != nil)
}

// GiveBack ends a run that has not begun, at no cost to its task.
func (k *Keeper) GiveBack(ctx context.Context, taken Taken) {
	end := api.RunEndInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, EndReason: api.EndReleased, Cause: api.CauseShutdown}
	_, err := api.RunEnd.Call(ctx, k.tracker, because(end, words.New("runner.settings_changed")))
	if err != nil {
		k.log.Warn("cannot give a run back; its lease will expire", "run", taken.Run.ID, "error", err)
	}
}

// because gives an end its reason, with the wording by which people read it in their language.
func because(end api.RunEndInput, reason words.Phrase) api.RunEndInput {
	if end.Reason = reason.String(); !reason.Wording().IsZero() {
		end.ReasonKey, end.ReasonArgs = reason.Key, reason.APIArgs()
	}
	return end
}

func (k *Keeper) open(cleanup context.Context, taken Taken, stopWork context.CancelCauseFunc) *Run {
	run, token := *taken.Run, tools.NewToken()
	if url := k.settings.RepoURL(run.Project); url != "" && run.Git != nil {
		run.Git.URL = url
	}
	log := k.log.With("run", run.ID, "kind", run.Kind, "task", run.Task)
	mask := mask.New(append(k.settings.Secrets(), token)...)
	return &Run{
		Run: run, Subject: taken.Task, Messages: taken.Messages,
		Lease: newLease(k.tracker, run, log, stopWork), Log: log, Transcript: transcript.New(k.tracker, run.ID, mask, log),
		Mask: mask, ToolToken: token, Cleanup: cleanup,
		MessageArrived: wait.NewSignal(), AskClosed: wait.NewSignal(),
	}
}

// finish sends the transcript first, so that it is whole when the end is announced.
func (k *Keeper) finish(r *Run, err error, stopping bool) {
	end := api.RunEndInput{RunWrite: r.Fence(), EndReason: api.EndCompleted}
	var reason words.Phrase
	switch {
	case err == nil || r.Lease.Over():
	case stopping:
		end.EndReason, end.Cause, reason = api.EndReleased, api.CauseShutdown, words.New("runner.stopping")
	case agent.CannotAsk(err):
		// The runner stops the agent. That is no fault of the task, and no outage for the tracker to wait out.
		k.settings.Suspend(err)
		end.EndReason, end.Cause, reason = api.EndFailed, api.CauseShutdown, words.Of(err)
	default:
		end.EndReason, end.Cause, reason = api.EndFailed, agent.Cause(err), words.Of(err)
		end.ResetAt = agent.ResetAt(err)
		if command := agent.SignIn(err); command != "" {
			reason = words.New("runner.sign_in", "cause", reason, "command", command)
		}
	}
	if reason.Key != "" {
		end = because(end, reason.Changed(r.Reason))
		end.Reason = r.Reason(end.Reason)
		r.Transcript.Note(end.Reason)
	}
	ctx, cancel := context.WithTimeout(r.Cleanup, 10*time.Minute)
	defer cancel()
	if err := r.Transcript.Close(ctx); err != nil {
		r.Log.Warn("the end of the transcript was not delivered", "error", err)
	}
	if r.Lease.Over() {
		return
	}
	if _, err := api.RunEnd.Call(ctx, k.tracker, end); err != nil && api.CodeOf(err) != api.CodeLeaseLost {
		r.Log.Warn("cannot end the run; its lease will expire", "error", err)
	}
	r.Lease.Ended(end.EndReason)
	if end.EndReason == api.EndFailed {
		r.Log.Warn("run failed", "reason", end.Reason)
	}
}
