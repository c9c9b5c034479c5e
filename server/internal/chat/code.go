package chat

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// codeFor says what a reply run reads. In a task's thread that is the task's own revision, or else its feature's branch as it stands.
func codeFor(ctx context.Context, tx *call.Tx, project, key string) (*api.RunGit, error) {
	if key == "" {
		return run.ReadOnlyGit(tx, project), nil
	}
	set := task.Open(tx)
	t, err := set.Find(ctx, key)
	if err != nil {
		return nil, err
	}
	git := set.Git(t)
	switch {
	case git == nil:
	case t.MR.Open() && !t.MR.Unread():
		git.Head = t.MR.Head
	case t.MR.State == api.MRMerged && !t.MR.IntoFeature():
		// A part's own merge goes with its feature's branch, if that is squashed.
		git.Head = t.MR.MergeCommit
	}
	return git, nil
}
