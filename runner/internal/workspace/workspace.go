// Package workspace gives a run a directory, and moves files between that directory and the tracker.
package workspace

import (
	"context"
	"errors"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// Workspace is the directory in which one run works.
type Workspace struct {
	Run *run.Run
	Dir checkout.Dir
	// Checkout is set in a work run, whose directory lasts.
	Checkout *checkout.Checkout
	Space    host.Space
	// Remarks tell a model what else it finds in the directory.
	Remarks []string

	transfers transfers
	// revisited is the checkout that a reply reads in.
	revisited *checkout.Checkout
	// record stands in for a checkout's, and goes with the run.
	mu     sync.Mutex
	record checkout.Record
}

// Close gives up the run's space. It removes a temporary directory, and lets the next run have a task's.
func (w *Workspace) Close() {
	err := w.Space.Release(w.Run.Cleanup)
	if w.Checkout != nil {
		w.Checkout.Close()
	} else if w.revisited != nil {
		err = errors.Join(err, w.leaveRevisited())
	} else if w.Dir.Path != "" {
		err = errors.Join(err, w.Dir.Remove(w.Run.Cleanup))
	}
	if err != nil {
		w.Run.Log.Warn("cannot remove a directory", "error", err)
	}
}

// Record is what earlier runs noted about the directory.
func (w *Workspace) Record() checkout.Record {
	if w.Checkout == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.record
	}
	return w.Checkout.Record()
}

// Remember changes the record, for the task's next run.
func (w *Workspace) Remember(change func(*checkout.Record)) {
	if w.Checkout == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		change(&w.record)
		return
	}
	if err := w.Checkout.Update(change); err != nil {
		w.Run.Log.Warn("cannot store the checkout's record", "error", err)
	}
}

// followProfile drops a session that was held under another profile, since a resumed one may keep its model.
func (w *Workspace) followProfile() {
	if profile := w.Run.Subject.Profile; profile != w.Record().Profile {
		w.Remember(func(record *checkout.Record) { record.Profile, record.Session = profile, checkout.Session{} })
	}
}

// Opener makes the workspaces of one member.
type Opener struct {
	store *checkout.Store
	host  host.Host
	// repoURL gives this host's own address for a project's repository, or nothing.
	repoURL   func(project string) string
	transfers transfers
	sleep     wait.Sleeper
}

// NewOpener returns an Opener. Files travel by http, and socket tells when a tracker that was away is back.
func NewOpener(store *checkout.Store, host host.Host, repoURL func(project string) string, http *client.Client, socket api.Caller, sleep wait.Sleeper) *Opener {
	return &Opener{store: store, host: host, repoURL: repoURL, transfers: transfers{http: http, socket: socket, sleep: sleep}, sleep: sleep}
}

// Task opens the checkout of a work run's task. The caller closes it.
func (o *Opener) Task(ctx context.Context, r *run.Run) (*Workspace, error) {
	return o.open(ctx, r, func(w *Workspace) (err error) {
		if w.Checkout, err = o.store.Open(ctx, *r.Subject, r.Git, r.ToolToken); err == nil {
			w.Dir = w.Checkout.Dir
			w.followProfile()
		}
		return err
	})
}

// open has prepare make the directory, and adds what every run gets beside it.
func (o *Opener) open(ctx context.Context, r *run.Run, prepare func(*Workspace) error) (*Workspace, error) {
	var w *Workspace
	err := awaitGitServer(ctx, r, o.sleep, func() error {
		w = &Workspace{Run: r, transfers: o.transfers}
		err := prepare(w)
		if err != nil {
			w.Close()
		}
		return err
	})
	if err != nil {
		return nil, words.Error("runner.checkout", "cause", err)
	}
	if err := o.furnish(ctx, w); err != nil {
		return nil, err
	}
	return w, nil
}

// furnish adds what every run gets beside its directory, or closes the workspace.
func (o *Opener) furnish(ctx context.Context, w *Workspace) (err error) {
	if w.Space, err = o.host.Reserve(ctx, o.store); err == nil {
		err = o.placeProjects(ctx, w)
	}
	if err != nil {
		w.Close()
		return words.Error("runner.prepare", "cause", err)
	}
	return nil
}

// Questions returns the member's sessions that wait for an answer.
func (o *Opener) Questions() checkout.Questions { return o.store.Questions() }

// Scratch returns a run's place for temporary directories. The caller calls Remove when the run is done.
func (o *Opener) Scratch(r *run.Run) *Scratch { return &Scratch{opener: o, run: r} }
