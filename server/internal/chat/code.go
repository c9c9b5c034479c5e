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
	case t.MR.State == api.MRMerged:
		git.Head = t.MR.MergeCommit
		// A part's own merge goes with its feature's branch, if that is squashed. The nearest that stays is the feature's.
		if t.MR.IntoFeature() && git.Start != t.MR.BaseBranch {
			git.Head = ""
			for _, key := range t.Ancestors {
				if feature := set.Loaded(key); feature.MR.Branch == t.MR.BaseBranch {
					git.Head = feature.MR.MergeCommit
				}
			}
		}
	}
	return git, nil
}
