package runner

import (
	"context"
	"fmt"

	"uix.su/teamboard/api"
)

// review gives a fresh session exactly what was submitted.
func (r *run) review(ctx context.Context) error {
	brief, err := r.brief(ctx)
	if err != nil {
		return err
	}
	defer r.removeScratch()
	if err := r.openSubmission(ctx, brief.Task.Submitted); err != nil {
		return err
	}
	// A change that breaks the setup is for the reviewer to reject.
	if err := r.setUp(ctx); err != nil {
		brief.Remarks = append(brief.Remarks, "On this change, "+r.text(err.Error(), maxReason))
	}
	return r.converse(ctx, brief)
}

// openSubmission makes a scratch directory with the commit or, failing a repository, the submitted files.
func (r *run) openSubmission(ctx context.Context, submitted []api.File) error {
	if err := r.openScratch(ctx); err != nil || r.Git != nil {
		return err
	}
	return r.placeSubmitted(ctx, submitted)
}

func (r *run) openScratch(ctx context.Context) error {
	err := r.awaitRemote(ctx, func() (err error) {
		r.removeScratch()
		r.dir, err = r.w.store.Scratch(ctx, r.Git, r.Kind == api.RunReply)
		return err
	})
	if err != nil {
		return fmt.Errorf("prepare the checkout: %w", err)
	}
	return nil
}

func (r *run) removeScratch() {
	if r.dir.Path == "" {
		return
	}
	if err := r.dir.Remove(r.last); err != nil {
		r.log.Warn("cannot remove a checkout", "error", err)
	}
}
