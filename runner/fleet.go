package runner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/runner/internal/transcript"
	"uix.su/teamboard/runner/internal/wait"
)

// The tracker's limits on what a runner reports.
const (
	maxProblems     = 50
	maxProblemAgent = 100
	maxProblemText  = 1900
)

// fleet keeps each agent of a configuration working apart from the others.
type fleet struct {
	sleep   wait.Sleeper
	log     *slog.Logger
	secrets secretLog
	group   sync.WaitGroup
	// halted is raised when no agent can work.
	halted wait.Signal

	mu      sync.Mutex
	workers map[string]*worker
	// refusal says why the last reload changed nothing.
	refusal error
}

func newFleet(config Config, sleep wait.Sleeper) *fleet {
	return &fleet{sleep: sleep, log: cmp.Or(config.Logger, slog.Default()), halted: wait.NewSignal(), workers: map[string]*worker{}}
}

// adopt makes a configuration the current one. Its new agents work until ctx ends.
func (f *fleet) adopt(ctx context.Context, config Config, views []agentView) {
	f.secrets.follow(config)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refusal = nil
	for _, w := range f.workers {
		w.view = nil
	}
	for _, view := range views {
		view.secrets = f.secrets.all
		w := f.workers[view.name]
		if w == nil {
			w = &worker{fleet: f, name: view.name, news: wait.NewSignal(), interrupt: func() {}}
			f.workers[view.name] = w
			f.group.Go(func() { w.keepWorking(ctx) })
		}
		w.view = &view
	}
	f.retryAll()
}

// begin starts an attempt to connect a worker, which ends when there is reason to start afresh.
// It returns no view, and forgets the worker, if the configuration has lost it.
func (f *fleet) begin(ctx context.Context, w *worker) (*agentView, context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.interrupt()
	if w.view == nil {
		delete(f.workers, w.name)
		f.retryAll() // one that was only renamed waits for the lock on its checkouts
		return nil, ctx
	}
	ctx, w.interrupt = context.WithCancel(ctx)
	return w.view, ctx
}

func (f *fleet) retryAll() {
	for _, w := range f.workers {
		w.givenUp = false
		w.interrupt()
	}
	f.tellAll()
}

func (f *fleet) tellAll() {
	for _, w := range f.workers {
		w.news.Raise()
	}
}

// connected notes that a worker works through a connection or, with nil, no longer does.
func (f *fleet) connected(w *worker, by *connection) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w.connection = by; by != nil {
		w.failure, w.givenUp = nil, false
		f.tellAll()
	}
}

// failed notes why a worker has stopped, unless the attempt is outdated.
func (f *fleet) failed(attempt context.Context, w *worker, view *agentView, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if attempt.Err() != nil {
		return
	}
	if w.failure == nil || w.failure.Error() != err.Error() {
		view.log.Error("stopped", "error", err)
		f.tellAll()
	}
	w.failure, w.givenUp = err, true
	for _, other := range f.workers {
		if !other.givenUp {
			return
		}
	}
	f.halted.Raise()
}

// failures joins the reasons of the agents that are stopped.
func (f *fleet) failures() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var all []error
	for _, name := range slices.Sorted(maps.Keys(f.workers)) {
		all = append(all, named(name, f.workers[name].failure))
	}
	return errors.Join(all...)
}

// viewOf returns a worker's current settings, or nil if the configuration has lost it.
func (f *fleet) viewOf(w *worker) *agentView {
	f.mu.Lock()
	defer f.mu.Unlock()
	return w.view
}

// problems words what is wrong for the board, with no secret in it.
func (f *fleet) problems() []api.RunnerProblem {
	mask, all := mask.New(f.secrets.all()...), []api.RunnerProblem{}
	add := func(code api.ProblemCode, agent string, err error) {
		if err != nil && len(all) < maxProblems {
			name := []rune(agent)
			all = append(all, api.RunnerProblem{Code: code, Agent: string(name[:min(len(name), maxProblemAgent)]),
				Text: transcript.Clip(mask.Text(err.Error()), maxProblemText)})
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	add(api.ProblemReload, "", f.refusal)
	for _, name := range slices.Sorted(maps.Keys(f.workers)) {
		if err := f.workers[name].failure; api.CodeOf(err) == api.CodeUnauthenticated {
			add(api.ProblemToken, name, errTokenRefused)
		} else {
			add(api.ProblemStart, name, err)
		}
	}
	return all
}
