package forge

import (
	"context"
	"net/http"

	"uix.su/teamboard/api"
)

// StatusContext names the commit status that carries the tracker's verdict.
const StatusContext = "teamboard/review"

// Host is a Forge with accounts and webhooks. Its repositories are Hosted.
type Host interface {
	Forge
	// URL is the host's address.
	URL() string
	// Account returns the login that the tracker acts as.
	Account(ctx context.Context) (string, error)
	// Delivery verifies a webhook's signature and returns the ID of the
	// repository that has changed. Nothing else in a delivery is believed.
	Delivery(header http.Header, body []byte) (repository string, err error)
}

// Hosted is a Repository with pull requests and commit statuses.
type Hosted interface {
	Repository
	// Watch has changes delivered to a URL. It can be repeated.
	Watch(ctx context.Context, url string) error
	// Protect makes a branch require StatusContext, keeping its other rules.
	Protect(ctx context.Context, branch string) error

	OpenPulls(ctx context.Context) ([]Pull, error)
	Pull(ctx context.Context, number int64) (Pull, error)
	// PutPull opens a pull request when Number is 0, and else sets the title and body.
	PutPull(ctx context.Context, pull Pull) (Pull, error)
	ClosePull(ctx context.Context, number int64) error
	// MergePull merges only while the head is c.Head. Its errors are those of Push.
	MergePull(ctx context.Context, number int64, c Commit) error

	// Verdicts lists the standing verdicts of others than the tracker, oldest
	// first, but for those whose ids are known.
	Verdicts(ctx context.Context, number int64, known []int64) ([]Verdict, error)
	// Comment adds a comment, unless one with this key is there.
	Comment(ctx context.Context, number int64, key, text string) error

	// Statuses returns the latest status of every context on a commit.
	Statuses(ctx context.Context, commit string) ([]Status, error)
	SetStatus(ctx context.Context, commit string, status Status) error
}

// Pull is a pull request.
type Pull struct {
	Number             int64
	URL                string
	Title, Body        string
	Author             string
	Branch, BaseBranch string
	// Fork says that Branch is in another repository.
	Fork bool
	Head string
	// State is api.MROpen, api.MRMerged or api.MRClosed.
	State       string
	MergeCommit string
}

// Verdict is an account's approval of a commit, or its request for changes.
type Verdict struct {
	ID      int64
	Account string
	Verdict api.Verdict
	Commit  string
	Comment string
	Lines   []api.LineComment
}

// Status is what one context says of a commit.
type Status struct {
	Context     string
	State       State
	Description string
	URL         string
	// Cancelled marks a Failure of a job that was stopped, which says nothing about the commit.
	Cancelled bool
}

// State is a Status's outcome. A host may report others, such as "skipped",
// which are neither green nor red.
type State string

// The states that the tracker acts on.
const (
	Pending State = "pending"
	Success State = "success"
	Failure State = "failure"
)
