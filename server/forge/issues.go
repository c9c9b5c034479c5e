package forge

import (
	"context"
	"time"
)

// IssueTracker is an optional ability of a Hosted repository. Pull requests are not among its issues.
type IssueTracker interface {
	// LastingID asks the forge which repository this is. Unlike ID, the answer outlasts a rename or
	// a transfer, and differs for a new repository that has taken the name.
	LastingID(ctx context.Context) (string, error)
	// LabelledIssues lists the open issues that have a label, oldest first.
	LabelledIssues(ctx context.Context, label string) ([]Issue, error)
	// Labeller returns the account that last gave an issue a label, or "" if none did.
	Labeller(ctx context.Context, number int64, label string) (string, error)
	// IssueComments lists the comments of others than the tracker, oldest first.
	IssueComments(ctx context.Context, number int64) ([]IssueComment, error)
	// CloseIssue adds a comment, unless one with this key is there, and closes the issue. It can be repeated.
	CloseIssue(ctx context.Context, number int64, key, text string) error
}

// Issue is an issue in a forge.
type Issue struct {
	Number      int64
	URL         string
	Title, Body string
	Author      string
	Comments    int
	UpdatedAt   time.Time
}

// IssueComment is one comment on an Issue.
type IssueComment struct {
	ID      int64
	URL     string
	Account string
	Text    string
}
