package merge

import (
	"context"
	"encoding/json"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/task"
)

// readPull sets m.pull, unless the recorded pull request has nothing to do with the current revision.
func (p *pass) readPull(ctx context.Context, m *request) error {
	m.pull = forge.Pull{}
	if p.hosted == nil || m.state.Pull.Number == 0 || m.state.Pull.Repository != p.hosted.ID() {
		return nil
	}
	pull, err := p.hosted.Pull(ctx, m.state.Pull.Number)
	if err != nil {
		return err
	}
	open, retargeted := pull.State == api.MROpen, pull.BaseBranch != m.MR.BaseBranch
	renamed := retargeted && m.state.Pull.BaseBranch != m.MR.BaseBranch // the project's base has changed, and not the pull request's
	switch {
	case !m.MR.Open():
	case open && pull.Branch != m.MR.Branch:
		return p.hosted.ClosePull(ctx, pull.Number) // a submission has taken the place of one opened by hand
	case !open && m.state.Pull.Revision != m.Revision, !open && renamed: // a host closes one whose base is deleted
		return nil
	case renamed:
		retargeter, able := p.hosted.(forge.Retargeter)
		if !able {
			return p.hosted.ClosePull(ctx, pull.Number) // another is opened in its place
		}
		if pull, err = retargeter.RetargetPull(ctx, pull.Number, m.MR.BaseBranch); err != nil {
			return err
		}
	case open && retargeted:
		return words.New("merge.retargeted", "url", pull.URL, "branch", pull.BaseBranch, "target", m.MR.BaseBranch)
	case retargeted:
		pull.State = api.MRClosed
	}
	m.pull = pull
	return nil
}

// writePull opens the pull request, or updates it for a new revision.
func (p *pass) writePull(ctx context.Context, m *request) (err error) {
	if m.pull.Number == 0 {
		// An earlier pass may have opened it, and died before saying so.
		if m.pull, err = p.findPull(ctx, m); err != nil {
			return err
		}
		m.state.Pull = pullState{}
	}
	if m.state.Pull.Revision == m.Revision && m.MR.URL == m.pull.URL && m.state.Pull.BaseBranch == m.MR.BaseBranch {
		return nil
	}
	// The words of a pull request that a person opened are left alone.
	if m.pull.Number == 0 || m.MR.Branch == mr.Branch(m.Key) {
		m.pull, err = p.hosted.PutPull(ctx, forge.Pull{
			Number: m.pull.Number, Branch: m.MR.Branch, BaseBranch: m.MR.BaseBranch, Title: title(m.Task), Body: p.pullBody(m.Task),
		})
		if err != nil {
			return err
		}
	}
	m.state.Pull.Repository, m.state.Pull.Number, m.state.Pull.Revision = p.hosted.ID(), m.pull.Number, m.Revision
	m.state.Pull.BaseBranch, m.state.Pull.Closed = m.MR.BaseBranch, false
	if err := p.remember(ctx, m); err != nil || m.MR.URL == m.pull.URL {
		return err
	}
	return p.change(ctx, m, func(_ context.Context, set *task.Set, t *task.Task) error {
		setURL(set, t, m.pull.URL)
		return nil
	})
}

// setURL links the merge request to its pull request.
func setURL(set *task.Set, t *task.Task, url string) {
	if t.MR.URL != url {
		t.MR.URL = url
		set.AnnounceMR(t, api.EventMRUpdated)
	}
}

func (p *pass) findPull(ctx context.Context, m *request) (forge.Pull, error) {
	pulls, err := p.hosted.OpenPulls(ctx)
	for _, pull := range pulls {
		if !pull.Fork && pull.Branch == m.MR.Branch && pull.BaseBranch == m.MR.BaseBranch {
			return pull, nil
		}
	}
	return forge.Pull{}, err
}

// tell shows the board's verdicts on the pull request.
func (p *pass) tell(ctx context.Context, m *request) error {
	rows, err := mergedb.New(p.pipeline.DB).MergeListReviews(ctx, m.Key, m.state.Told)
	if err != nil {
		return err
	}
	for _, row := range rows {
		given := api.Review{Member: row.Member, Verdict: api.Verdict(row.Verdict), Head: row.Head, Comment: row.Comment}
		if err := json.Unmarshal(row.Lines, &given.Lines); err != nil {
			return err
		}
		if err := p.hosted.Comment(ctx, m.pull.Number, "review-"+strconv.FormatInt(row.ID, 10), verdictComment(given)); err != nil {
			return err
		}
		m.state.Told = row.ID
	}
	status := p.reviewStatus(m)
	posted := m.MR.Head + " " + string(status.State)
	if m.accepted && m.MR.IntoFeature() {
		posted += " part"
	}
	if posted != m.state.Revision.Status {
		if err := p.hosted.SetStatus(ctx, m.MR.Head, status); err != nil {
			return err
		}
	} else if len(rows) == 0 {
		return nil
	}
	m.state.Revision.Status = posted
	return p.remember(ctx, m)
}

func (p *pass) reviewStatus(m *request) forge.Status {
	status := forge.Status{Context: forge.StatusContext, URL: p.link(m.Key), State: forge.Failure, Description: m.Key + " was not accepted"}
	switch {
	case m.accepted && m.MR.IntoFeature():
		// A status belongs to the commit, and a green one would open a protected base to any pull request with this head.
		status.State, status.Description = forge.Pending, m.Key+" is accepted into "+m.MR.BaseBranch+", which awaits its own review"
	case m.building() && m.Status() != api.StatusRejected:
		status.State, status.Description = forge.Pending, m.Key+" is being built"
	case m.accepted:
		status.State, status.Description = forge.Success, m.Key+" is accepted"
	case m.Status() == api.StatusInReview && m.MR.Open():
		status.State, status.Description = forge.Pending, m.Key+" is in review"
	}
	return status
}
