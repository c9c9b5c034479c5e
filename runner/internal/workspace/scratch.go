package workspace

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
)

// Scratch holds one temporary directory at a time, for a run that keeps nothing.
type Scratch struct {
	opener *Opener
	run    *run.Run
	opened *Workspace
}

// Open makes a directory with the run's commit, in place of any earlier one.
func (s *Scratch) Open(ctx context.Context) (_ *Workspace, err error) {
	s.Remove()
	s.opened, err = s.opener.open(ctx, s.run, func(w *Workspace) (err error) {
		w.Dir, err = s.opener.store.Scratch(ctx, s.run.Git, false)
		return err
	})
	return s.opened, err
}

// OpenReply is Open for a reply, which goes on with the session that asked a question, if one is given.
func (s *Scratch) OpenReply(ctx context.Context, answered checkout.Question) (_ *Workspace, err error) {
	s.Remove()
	s.opened, err = s.opener.open(ctx, s.run, func(w *Workspace) (err error) {
		w.record.Session = answered.Session
		w.Dir, err = s.opener.store.ReplyScratch(ctx, s.run.Git, answered.Dir)
		return err
	})
	return s.opened, err
}

// OpenSubmission is Open with the submitted files, where there is no repository.
func (s *Scratch) OpenSubmission(ctx context.Context, submitted []api.File) (*Workspace, error) {
	w, err := s.Open(ctx)
	if err != nil || s.run.Git != nil {
		return w, err
	}
	return w, w.PlaceSubmitted(ctx, submitted)
}

// Remove deletes the directory, if there is one.
func (s *Scratch) Remove() {
	if s.opened != nil {
		s.opened.Close()
		s.opened = nil
	}
}
