package forge

import (
	"context"
	"errors"
)

// Skipped is the final State of a job that did not run. It is not green.
const Skipped State = "skipped"

// ErrNoJob says that the forge's API has no job behind a status, or cannot do what was asked with it.
var ErrNoJob = errors.New("the forge offers no job for this status")

// JobReader is an optional ability of a Hosted repository.
type JobReader interface {
	// JobLog returns at most the last limit bytes that the job behind one of Statuses has printed, as plain
	// text without the forge's time stamps, or ErrNoJob.
	JobLog(ctx context.Context, commit string, status Status, limit int) (string, error)
}

// JobRerunner is an optional ability of a Hosted repository.
type JobRerunner interface {
	// RerunJob starts the job behind one of Statuses again, or returns ErrNoJob or a *Refusal.
	// Statuses may go on showing the earlier attempt for some seconds.
	RerunJob(ctx context.Context, commit string, status Status) error
}

// JobNamer is an optional ability of a Hosted repository that gives one job several contexts.
type JobNamer interface {
	// Twins returns the other contexts under which the same job may report on a pull request's head.
	Twins(context string) []string
}
