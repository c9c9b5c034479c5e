package repository

import (
	"context"
	"slices"

	"uix.su/teamboard/server/forge"
)

// Jobs returns what CI says of a commit, which is every status but the tracker's own.
func Jobs(ctx context.Context, hosted forge.Hosted, commit string) ([]forge.Status, error) {
	statuses, err := hosted.Statuses(ctx, commit)
	return slices.DeleteFunc(slices.Clone(statuses), func(s forge.Status) bool { return s.Context == forge.StatusContext }), err
}

// Rerun starts a job again; see forge.JobRerunner.
func Rerun(ctx context.Context, hosted forge.Hosted, commit string, job forge.Status) error {
	if rerunner, able := hosted.(forge.JobRerunner); able {
		return rerunner.RerunJob(ctx, commit, job)
	}
	return forge.ErrNoJob
}
