package merge

import (
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

const (
	maxDiffBytes = 1 << 20
	// maxFileBytes bounds the diff of one file that is asked for by its path.
	maxFileBytes = 3 << 20
	// fetchWait is how long a reader waits for commits that this server's mirror lacks.
	fetchWait = 30 * time.Second
)

func (r *Queue) diff(ctx context.Context, c *call.Call, in api.MRDiffInput) (diff api.Diff, err error) {
	var repo api.Repo
	var since review.Beginning
	var m request
	err = c.Read(ctx, func(tx *call.Tx) error {
		if m.Task, err = task.Open(tx).Find(ctx, in.Task); err != nil || !hasCommits(m.Task) {
			return err
		}
		if repo, err = repository.Of(tx.Roster, tx.Actor, m.Project); err != nil || in.Since == "" {
			return err
		}
		since, err = review.BeginningOf(ctx, tx, m.Key, in.Since)
		return err
	})
	switch {
	case err != nil:
		return diff, err
	case !hasCommits(m.Task):
		diff, err = r.files.Diff(ctx, c, in)
	case m.MR.Onto == "":
		return diff, words.Refuse(api.CodeNotFound, "review.unread_diff", "task", m.Key)
	default:
		diff, err = r.diffCommits(ctx, repo, &m, since, in.Path)
	}
	if err != nil {
		return diff, err
	}
	files := diff.Changed()
	if in.Path != "" && !slices.ContainsFunc(files, func(file api.DiffFile) bool { return file.Path == in.Path }) {
		return diff, words.Refuse(api.CodeNotFound, "review.no_file", "path", in.Path)
	}
	for i, file := range files {
		files[i].Generated = patch.Generated(file)
	}
	return diff, nil
}

// hasCommits is false for a revision in review whose merge request is an earlier revision's.
func hasCommits(t *task.Task) bool {
	return t.MR.Open() || t.MR.Exists() && (t.Status() != api.StatusInReview || t.Gated && t.MR.State == api.MRMerged)
}

func (r *Queue) diffCommits(ctx context.Context, repo api.Repo, m *request, since review.Beginning, path string) (diff api.Diff, err error) {
	defer func() {
		if errors.Is(err, forge.ErrNoCommit) {
			err = words.Refuse(api.CodeNotFound, "review.commits_gone")
		} else if err != nil {
			err = repository.Unreadable(err)
		}
	}()
	remote, err := r.forges.Open(repo)
	if err != nil {
		return diff, err
	}
	landing, err := r.shown(ctx, remote, m)
	if err != nil {
		return diff, err
	}
	diff = api.Diff{Base: landing.Onto, Head: m.MR.Head, Revision: m.Revision}
	from, limit := landing.Onto, maxDiffBytes
	if since.Head != "" {
		diff.Base = since.Head
		if from, err = replay(ctx, remote, since, landing.Onto); err != nil {
			return diff, err
		}
	}
	comparer := repository.ComparerOf(remote)
	changed, err := comparer.Files(ctx, from, landing.Result)
	if err != nil {
		return diff, err
	}
	files := make([]api.DiffFile, len(changed))
	for i, file := range changed {
		files[i] = file.DiffFile
	}
	if diff.Files = &files; path != "" {
		limit = maxFileBytes
	}
	diff.Diff, diff.Truncated, err = comparer.Patch(ctx, from, landing.Result, path, limit)
	return diff, err
}

// shown returns the change of a task's latest revision.
func (r *Queue) shown(ctx context.Context, remote forge.Repository, m *request) (repository.Landing, error) {
	err := need(ctx, remote, m.MR.Head, m.MR.Onto)
	if err == nil {
		return repository.Land(ctx, remote, m.MR.Onto, m.MR.Head)
	}
	// A squashed head went with its branch, and this mirror never had it.
	if !errors.Is(err, forge.ErrNoCommit) || m.MR.State != api.MRMerged || m.reload(ctx, r.pipeline) != nil || len(m.state.Revision.Commits) == 0 {
		return repository.Landing{}, err
	}
	landing := repository.Landing{Result: m.state.Revision.Commits[0]}
	if _, err := remote.Resolve(ctx, landing.Result); err != nil {
		return landing, err
	}
	landing.Onto, err = repository.Parent(ctx, remote, landing.Result)
	return landing, err
}

// replay returns onto with an earlier revision's change in it, so that a diff from there has nothing that came from the base.
func replay(ctx context.Context, remote forge.Repository, earlier review.Beginning, onto string) (string, error) {
	if err := need(ctx, remote, earlier.Head); err != nil {
		return "", err
	}
	base, err := remote.Resolve(ctx, earlier.Onto)
	if errors.Is(err, forge.ErrNoCommit) {
		base, err = remote.MergeBase(ctx, onto, earlier.Head)
	}
	if err != nil || base == "" {
		return onto, err
	}
	landing, err := repository.Land(ctx, remote, base, earlier.Head)
	if needsAuthor(err) {
		return onto, nil
	} else if err != nil {
		return "", err
	}
	commit, _, err := repository.ComparerOf(remote).Replay(ctx, landing.Onto, landing.Result, onto)
	return commit, err
}

// need fetches only if the mirror lacks a commit.
func need(ctx context.Context, remote forge.Repository, commits ...string) error {
	resolve := func() (err error) {
		for i := 0; i < len(commits) && err == nil; i++ {
			_, err = remote.Resolve(ctx, commits[i])
		}
		return err
	}
	if err := resolve(); !errors.Is(err, forge.ErrNoCommit) {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	if _, err := remote.Fetch(bounded); err != nil {
		return err
	}
	return resolve()
}
