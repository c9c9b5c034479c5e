package merge

import (
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// discarded reports a merge by hand that took a request's commits and none of its change, as `git merge -s ours` does.
// Git counts that as merged, and so does a host.
func (p *pass) discarded(ctx context.Context, m *request, found string) (bool, error) {
	if slices.Contains(m.state.Revision.Commits, found) || (m.MR.Merging && m.pull.MergeCommit != "") {
		return false, nil // the tracker's own merge
	}
	shown, err := repository.Land(ctx, p.remote, m.MR.Onto, m.MR.Head)
	if errors.Is(err, forge.ErrNoCommit) || needsAuthor(err) {
		return false, nil // what was shown can no longer be worked out
	} else if err != nil {
		return false, err
	}
	merge, err := p.findChange(ctx, m)
	if err != nil || merge == "" {
		return false, err
	}
	if missed, err := shown.MissedBy(ctx, p.remote, merge); err != nil || !missed {
		return false, err
	}
	broughtSince, err := shown.WhollyIn(ctx, p.remote, p.base(m))
	return !broughtSince && err == nil, err
}

// closeDiscarded has the work begin again from the base, since no merge of these commits can bring their change any more.
func (p *pass) closeDiscarded(ctx context.Context, m *request) error {
	m.state.Fault, m.state.Dropped, m.state.Revision.Wait = api.Wording{}, nil, api.Wording{}
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		t.MR.Source, t.MR.Merging = "", false
		return review.Closed(ctx, set, t, words.New("returned.discarded", "commit", t.MR.Head, "branch", p.target(m)))
	})
}
