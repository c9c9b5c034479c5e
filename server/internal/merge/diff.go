package merge

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

const maxDiffBytes = 1 << 20

func (r *Queue) diff(ctx context.Context, c *call.Call, in api.MRDiffInput) (diff api.Diff, err error) {
	var repo api.Repo
	var since string
	var m request
	err = c.Read(ctx, func(tx *call.Tx) error {
		if m.Task, err = task.Open(tx).Find(ctx, in.Task); err != nil {
			return err
		}
		if !m.MR.Exists() {
			return nil
		}
		if repo, err = repository.Of(tx.Roster, tx.Actor, m.Project); err != nil || in.Since == "" {
			return err
		}
		var found bool
		if since, found, err = review.HeadOf(ctx, tx, m.Key, in.Since); !found {
			return api.Invalid("since", "%s has had no such revision", m.Key)
		}
		return err
	})
	if err != nil {
		return diff, err
	}
	if !m.MR.Exists() {
		return r.files.Diff(ctx, c, in)
	}
	diff = api.Diff{Base: m.MR.Base, Head: m.MR.Head, Revision: m.Revision}
	remote, err := r.forges.Open(repo)
	if err == nil {
		err = r.compare(ctx, remote, &m, since, &diff)
	}
	switch {
	case errors.Is(err, forge.ErrNoCommit):
		return diff, api.Errorf(api.CodeNotFound, "the commits of that revision are no longer in the repository")
	case err != nil:
		return diff, repository.Unreadable(err)
	}
	return diff, nil
}

func (r *Queue) compare(ctx context.Context, remote forge.Repository, m *request, since string, diff *api.Diff) error {
	from, to := diff.Base, diff.Head
	err := need(ctx, remote, to)
	switch {
	case errors.Is(err, forge.ErrNoCommit) && m.MR.State == api.MRMerged && since == "":
		// A squashed head went with its branch, and this mirror never had it.
		if m.reload(ctx, r.pipeline) == nil && len(m.state.Revision.Commits) > 0 {
			from, to = "", m.state.Revision.Commits[0]
			err = need(ctx, remote, to)
		}
	case err == nil && since != "":
		diff.Base = since
		from, err = rebased(ctx, remote, since, m.MR.Base)
	}
	if err == nil {
		diff.Diff, diff.Truncated, err = remote.Diff(ctx, from, to, maxDiffBytes)
	}
	return err
}

// rebased returns an earlier head with the base merged in, where that is clean,
// so that a diff from it leaves out other people's work.
func rebased(ctx context.Context, remote forge.Repository, earlier, base string) (string, error) {
	if err := need(ctx, remote, earlier); err != nil {
		return "", err
	}
	commit, err := remote.Commit(ctx, forge.Commit{Base: earlier, Head: base, Message: "Compare", At: time.Unix(0, 0)})
	if _, conflict := errors.AsType[*forge.Conflict](err); conflict {
		return earlier, nil
	}
	return commit, err
}

// need fetches only if the mirror lacks a commit.
func need(ctx context.Context, remote forge.Repository, commit string) error {
	if _, err := remote.Resolve(ctx, commit); !errors.Is(err, forge.ErrNoCommit) {
		return err
	}
	if _, err := remote.Fetch(ctx); err != nil {
		return err
	}
	_, err := remote.Resolve(ctx, commit)
	return err
}
