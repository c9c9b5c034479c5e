package workspace

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

// Revisit is OpenReply in the checkout and the session from which a task was submitted. It returns nil where those cannot be had.
func (s *Scratch) Revisit(ctx context.Context, task api.Task) (*Workspace, error) {
	s.Remove()
	c, err := s.opener.store.Revisit(ctx, task, s.run.Git)
	if c == nil {
		return nil, err
	}
	w := &Workspace{Run: s.run, Dir: c.Dir, transfers: s.opener.transfers, revisited: c, record: checkout.Record{Session: c.Record().Session}}
	if err := s.opener.furnish(ctx, w); err != nil {
		return nil, err
	}
	s.opened = w
	return w, nil
}

// leaveRevisited notes only the session's cost. The next work run is still told all that has happened since the last one,
// and does not take over a new session, which never saw the work.
func (w *Workspace) leaveRevisited() error {
	defer w.revisited.Close()
	return w.revisited.Update(func(record *checkout.Record) {
		if now := w.Record().Session; now.ID == record.Session.ID {
			record.Session.Cost = now.Cost
		}
	})
}
