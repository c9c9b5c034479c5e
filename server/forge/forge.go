// Package forge is what the tracker asks of the place where a project's code
// lives. A forge is the truth for commits, CI and merged state. It decides
// nothing: policy, verdicts and the order of merges are the tracker's.
//
// No error or report may contain a credential, since tasks show them.
package forge

import (
	"context"
	"errors"
	"time"

	"uix.su/teamboard/api"
)

// Forge reaches repositories of one kind.
type Forge interface {
	// Open checks the form of a URL, and touches no network. Its error is for
	// the person who typed the URL.
	Open(url string) (Repository, error)
}

// Repository is one git repository. Check, Fetch, Push and Delete reach the
// remote; the others work on what Fetch has brought. Commits are full hashes.
type Repository interface {
	// ID is the same for the usual spellings of one repository's URL.
	ID() string
	// Check says what stands in the way of merging into a branch, which is
	// the default one when empty. It changes nothing.
	Check(ctx context.Context, baseBranch string) Report
	// Fetch returns the commit at the tip of each branch.
	Fetch(ctx context.Context) (map[string]string, error)
	// Resolve expands a commit's possibly short name, or returns ErrNoCommit.
	Resolve(ctx context.Context, commit string) (string, error)
	// MergeBase returns the best common ancestor, "" when there is none, or ErrNoCommit.
	MergeBase(ctx context.Context, a, b string) (string, error)
	// Diff returns at most limit bytes of the change between two commits. An
	// empty from stands for the first parent of to.
	Diff(ctx context.Context, from, to string, limit int) (diff string, truncated bool, err error)
	// Commit makes a commit without pushing it, or returns a *Conflict. Equal
	// input gives the same commit on any server.
	Commit(ctx context.Context, c Commit) (string, error)
	// Push moves a branch only if it is still at from. An empty from creates
	// the branch. After a *Refusal nothing has changed; after any other error
	// the outcome is unknown.
	Push(ctx context.Context, branch, from, to string) error
	// Delete deletes each branch that is still at its tip, and returns a *Refusal if any stays.
	Delete(ctx context.Context, tips map[string]string) error
}

// Commit describes the merge of Head into Base. With neither, it describes
// the empty first commit of a repository.
type Commit struct {
	Base    string    `json:"base"`
	Head    string    `json:"head"`
	Squash  bool      `json:"squash"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
}

// Report is the outcome of Repository.Check.
type Report struct {
	BaseBranch string
	// Empty says that the repository has no branch yet.
	Empty bool
	// Protected says that the base branch requires StatusContext.
	Protected bool
	// Missing lists what stops the tracker, and Warnings what merely limits it.
	Missing, Warnings []Finding
}

// Finding is one thing that a check found.
type Finding struct {
	// Code names the wording, for translation.
	Code string
	// Text says what to do.
	Text string
	// Wording names the words of Text, if the tracker's catalogue has them.
	Wording api.Wording
}

// ErrNoCommit says that the repository lacks a commit.
var ErrNoCommit = errors.New("the repository has no such commit")

// Conflict is a merge that needs an author.
type Conflict struct{ Files []string }

func (*Conflict) Error() string { return "the branches conflict" }

// Refusal is a forge's definite no: the write was not made.
type Refusal struct {
	Reason string
	// Words names the words of Reason, if the tracker's catalogue has them.
	Words api.Wording
	// Transient says that the same write may well succeed in a moment.
	Transient bool
}

func (r *Refusal) Error() string { return r.Reason }

// Wording returns Words, so that they are found in an error that wraps the refusal.
func (r *Refusal) Wording() api.Wording { return r.Words }
