package merge

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

const maxDiffBytes = 1 << 20

func list(ctx context.Context, tx *call.Tx, in api.MRListInput) (page api.List[api.MR], err error) {
	params := mergedb.MergeListRequestsParams{State: in.State, Projects: tx.Actor.Projects, Size: in.Size() + 1}
	if params.Project, err = tx.ProjectFilter(in.Project); err != nil {
		return page, err
	}
	if after, err := call.After[int64](ctx, tx, in.Page); err != nil {
		return page, err
	} else if after != nil {
		params.Before = *after
	}
	rows, err := mergedb.New(tx).MergeListRequests(ctx, params)
	if err != nil {
		return page, err
	}
	items := make([]api.MR, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row.Mr, &items[i]); err != nil {
			return page, err
		}
	}
	return call.List(ctx, tx, in.Page, items, func(i int) int64 { return rows[i].ID })
}

func (r *Rules) diff(ctx context.Context, c *call.Call, in api.MRDiffInput) (diff api.Diff, err error) {
	var repo api.Repo
	var since string
	var m request
	err = c.Read(ctx, func(tx *call.Tx) error {
		if m.Task, err = task.Find(ctx, tx, in.Task); err != nil {
			return err
		}
		if m.MR == nil {
			return nil
		}
		if repo, err = repoOf(tx.Roster, tx.Actor, m.Project); err != nil || in.Since == "" {
			return err
		}
		if since, err = mergedb.New(tx).MergeRevisionHead(ctx, m.Key, in.Since); store.Missing(err) {
			return api.Invalid("since", "%s has had no such revision", m.Key)
		}
		return err
	})
	if err != nil {
		return diff, err
	}
	if m.MR == nil {
		return r.reviews.Documents.Diff(ctx, c, in)
	}
	diff = api.Diff{Base: m.MR.Base, Head: m.MR.Head, Revision: m.Revision}
	remote, err := r.open(repo)
	if err == nil {
		err = r.compare(ctx, remote, &m, since, &diff)
	}
	switch {
	case errors.Is(err, forge.ErrNoCommit):
		return diff, api.Errorf(api.CodeNotFound, "the commits of that revision are no longer in the repository")
	case err != nil:
		return diff, unreadable(err)
	}
	return diff, nil
}

func (r *Rules) compare(ctx context.Context, remote forge.Repository, m *request, since string, diff *api.Diff) error {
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

func unreadable(err error) error {
	return api.Errorf(api.CodeUnavailable, "the tracker cannot read the project's repository; try again (%v)", err)
}
