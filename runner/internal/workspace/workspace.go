// Package workspace gives a run a directory, and moves files between that directory and the tracker.
package workspace

import (
	"context"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// Workspace is the directory in which one run works.
type Workspace struct {
	Run *run.Run
	Dir checkout.Dir
	// Checkout is set in a work run, whose directory lasts.
	Checkout *checkout.Checkout

	transfers transfers
}

// Record is what earlier runs noted about the directory. A scratch directory has no past.
func (w *Workspace) Record() checkout.Record {
	if w.Checkout == nil {
		return checkout.Record{}
	}
	return w.Checkout.Record()
}

// Remember changes the record, for the task's next run.
func (w *Workspace) Remember(change func(*checkout.Record)) {
	if w.Checkout == nil {
		return
	}
	if err := w.Checkout.Update(change); err != nil {
		w.Run.Log.Warn("cannot store the checkout's record", "error", err)
	}
}

// Opener makes the workspaces of one member.
type Opener struct {
	store     *checkout.Store
	transfers transfers
	sleep     wait.Sleeper
}

// NewOpener returns an Opener. Files travel by http, and socket tells when a tracker that was away is back.
func NewOpener(store *checkout.Store, http *client.Client, socket api.Caller, sleep wait.Sleeper) *Opener {
	return &Opener{store: store, transfers: transfers{http: http, socket: socket, sleep: sleep}, sleep: sleep}
}

// Task opens the checkout of a work run's task. The caller closes its Checkout.
func (o *Opener) Task(ctx context.Context, r *run.Run) (*Workspace, error) {
	var opened *checkout.Checkout
	err := awaitGitServer(ctx, r, o.sleep, func() (err error) {
		opened, err = o.store.Open(ctx, *r.Subject, r.Git, r.ToolToken)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the checkout: %w", err)
	}
	return &Workspace{Run: r, Dir: opened.Dir, Checkout: opened, transfers: o.transfers}, nil
}

// Scratch returns a run's place for temporary directories. The caller calls Remove when the run is done.
func (o *Opener) Scratch(r *run.Run) *Scratch { return &Scratch{opener: o, run: r} }
