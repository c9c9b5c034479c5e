package merge

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

// follow brings an open merge request and its forge in step, short of merging it.
func (p *pass) follow(ctx context.Context, m *request) error {
	m.followed = true
	if err := p.noteRevision(ctx, m); err != nil {
		return err
	}
	if err := p.readPull(ctx, m); err != nil {
		return err
	}
	if merged, err := p.recordIfMerged(ctx, m); err != nil || merged || m.Merging {
		return err
	}
	if m.pull.State == api.MRClosed {
		m.state.Pull.Closed = true
		return p.change(ctx, m, func(ctx context.Context, tx *call.Tx, t *task.Task) error {
			return p.reviews.Closed(ctx, tx, t, "The pull request was closed in Gitea: "+t.MR.URL)
		})
	}
	if err := p.followBranch(ctx, m); err != nil {
		return err
	}
	if p.hosted == nil {
		return p.readCI(ctx, m)
	}
	for _, step := range []func(context.Context, *request) error{p.writePull, p.readVerdicts, p.readCI, p.tell} {
		if err := step(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) noteRevision(ctx context.Context, m *request) error {
	if m.state.Revision.ID == m.Revision {
		return nil
	}
	m.state.Revision = revisionState{ID: m.Revision, Heads: []string{m.MR.Head}, HeadAt: time.Now()}
	return p.remember(ctx, m)
}

// recordIfMerged looks for the merge in the forge, whoever made it.
func (p *pass) recordIfMerged(ctx context.Context, m *request) (bool, error) {
	revision := &m.state.Revision
	merged, commit := m.pull.State == api.MRMerged, m.pull.MergeCommit
	for _, candidate := range slices.Concat(revision.Commits, []string{m.MR.Head}) {
		if merged {
			break
		}
		var err error
		if merged, err = contains(ctx, p.remote, p.base(), candidate); err != nil {
			return false, err
		}
		commit = candidate
	}
	if !merged {
		return false, nil
	}
	return true, p.recordMerged(ctx, m, commit)
}

func (p *pass) recordMerged(ctx context.Context, m *request, commit string) error {
	m.state.Fault, m.state.Revision.Wait, m.state.Revision.Commits = "", "", []string{commit}
	return p.change(ctx, m, p.reviews.Merged)
}
