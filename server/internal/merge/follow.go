package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// follow brings an open merge request and its forge in step, short of merging it.
func (p *pass) follow(ctx context.Context, m *request) error {
	m.followed = true
	if err := p.prepareTarget(ctx, m); err != nil {
		return err
	}
	if m.MR.Unread() {
		if err := p.readSubmission(ctx, m); err != nil || !m.MR.Open() {
			return err
		}
	}
	if err := p.noteRevision(ctx, m); err != nil {
		return err
	}
	if err := p.readPull(ctx, m); err != nil {
		return err
	}
	if merged, err := p.recordIfMerged(ctx, m); errors.Is(err, forge.ErrNoCommit) {
		return p.closeLost(ctx, m)
	} else if err != nil || merged || m.MR.Merging {
		return err
	}
	if m.pull.State == api.MRClosed {
		m.state.Pull.Closed = true
		return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
			return review.Closed(ctx, set, t, words.New("returned.closed", "url", t.MR.URL))
		})
	}
	if m.building() {
		return p.followBuilding(ctx, m)
	}
	for _, step := range []func(context.Context, *request) error{p.followBranch, p.compare} {
		if err := step(ctx, m); err != nil || !m.MR.Open() || m.building() {
			return err
		}
	}
	if p.hosted == nil {
		return p.readCI(ctx, m)
	}
	for _, step := range []func(context.Context, *request) error{p.untangle, p.writePull, p.readVerdicts, p.readCI, p.tell} {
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
	m.state.Revision = revisionState{ID: m.Revision, Heads: []string{m.MR.Head}, HeadAt: p.pipeline.Now()}
	if m.Status() != api.StatusInReview {
		// It may have conflicted at once, and what the base held before that is no merge of it.
		m.state.Revision.Searched = p.base(m)
	}
	return p.remember(ctx, m)
}

// recordIfMerged looks for the merge in the forge, whoever made it.
func (p *pass) recordIfMerged(ctx context.Context, m *request) (bool, error) {
	if m.pull.State == api.MRMerged {
		return true, p.recordMerged(ctx, m, m.pull.MergeCommit)
	}
	for _, commit := range slices.Concat(m.state.Revision.Commits, []string{m.MR.Head}) {
		switch merged, err := repository.Contains(ctx, p.remote, p.base(m), commit); {
		case merged:
			return true, p.recordMerged(ctx, m, commit)
		case errors.Is(err, forge.ErrNoCommit) && commit != m.MR.Head: // another server made it, and it did not land
		case err != nil:
			return false, err
		}
	}
	return false, nil
}

// closeLost gives up on a head whose branches were deleted before this mirror had it.
func (p *pass) closeLost(ctx context.Context, m *request) error {
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		t.MR.Source = ""
		return review.Closed(ctx, set, t, words.New("returned.commit_gone", "commit", t.MR.Head))
	})
}

func (p *pass) recordMerged(ctx context.Context, m *request, commit string) error {
	revision, ours := &m.state.Revision, m.MR.Merging
	if discarded, err := p.discarded(ctx, m, commit); err != nil {
		return err
	} else if discarded {
		return p.closeDiscarded(ctx, m)
	}
	var surprise *notice
	if ours && m.pull.MergeCommit != "" {
		var err error
		if surprise, err = p.compareLanded(ctx, m); err != nil {
			return err
		}
	}
	grown, err := p.grown(ctx, m)
	if err != nil {
		return err
	}
	restored, err := p.restore(ctx, m)
	if err != nil {
		return err
	}
	if commit == m.MR.Head { // somebody merged it by hand
		found, err := p.findChange(ctx, m)
		if commit = cmp.Or(found, commit); err != nil {
			return err
		}
	}
	m.state.Fault, m.state.Dropped, revision.Wait, revision.Commits = api.Wording{}, nil, api.Wording{}, []string{commit}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		for _, n := range []*notice{revision.Squashed, surprise} {
			if ours && n != nil {
				set.Tx.Notice(t.Project, t.Key, n.says())
			}
		}
		if surprise != nil && surprise.Code == mergedUnshown {
			// The task is about to close, so the Ask is the project's.
			_, err := ask.Open(ctx, set.Tx, t.Project, ask.Question{
				Code: surprise.Code, Subject: commit, Says: surprise.says(), Options: []string{ask.Seen}})
			if err != nil {
				return err
			}
		}
		if p.hosted != nil && !t.MR.IntoFeature() && commit != "" {
			err := mergedb.New(set.Tx.Later()).WatchAdd(ctx, mergedb.WatchAddParams{Task: t.Key, Project: t.Project, Commit: commit, At: set.Tx.Now()})
			if err != nil {
				return err
			}
		}
		if t.Reverts != "" {
			if err := review.Restored(ctx, set, t, restored); err != nil {
				return err
			}
		}
		feature := set.FeatureOf(t)
		if err := review.Merged(ctx, set, t, commit); err != nil || feature == nil || grown == nil {
			return err
		}
		return review.Grown(ctx, set, feature, *grown)
	})
}
