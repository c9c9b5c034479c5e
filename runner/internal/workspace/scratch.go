package workspace

import (
	"context"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
)

// Scratch holds one temporary directory at a time, for a run that keeps nothing.
type Scratch struct {
	opener *Opener
	run    *run.Run
	dir    checkout.Dir
}

// Open makes a directory with the run's commit, in place of any earlier one.
func (s *Scratch) Open(ctx context.Context) (*Workspace, error) {
	err := awaitGitServer(ctx, s.run, s.opener.sleep, func() (err error) {
		s.Remove()
		s.dir, err = s.opener.store.Scratch(ctx, s.run.Git, s.run.Kind == api.RunReply)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the checkout: %w", err)
	}
	return &Workspace{Run: s.run, Dir: s.dir, transfers: s.opener.transfers}, nil
}

// OpenSubmission is Open with the submitted files, where there is no repository.
func (s *Scratch) OpenSubmission(ctx context.Context, submitted []api.File) (*Workspace, error) {
	w, err := s.Open(ctx)
	if err != nil || s.run.Git != nil {
		return w, err
	}
	return w, w.PlaceSubmitted(ctx, submitted)
}

// Remove deletes the directory, also one whose making failed halfway.
func (s *Scratch) Remove() {
	if s.dir.Path == "" {
		return
	}
	if err := s.dir.Remove(s.run.Cleanup); err != nil {
		s.run.Log.Warn("cannot remove a checkout", "error", err)
	}
}
