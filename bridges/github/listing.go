package github

import (
	"context"
	"sync"
	"time"

	sdk "github.com/google/go-github/v93/github"
)

// listingLife bounds the age of a listing in a long pass.
const listingLife = 5 * time.Second

// listing lets one request for all open pull requests stand for one request for each. The tracker opens a repository for a pass,
// fetches, and then reads each pull request. So a listing is never older than the fetch, and answers for a number only once.
type listing struct {
	mu      sync.Mutex
	fetched bool
	open    []*sdk.PullRequest
	readAt  time.Time
	// updated has the updated_at of each pull request that was read since the repository was opened, and zero for one that was written.
	updated map[int64]time.Time
}

func (r *repository) Fetch(ctx context.Context) (map[string]string, error) {
	tips, err := r.Mirror.Fetch(ctx)
	r.listed.mu.Lock()
	defer r.listed.mu.Unlock()
	r.listed.fetched, r.listed.readAt = true, time.Time{}
	return tips, err
}

// openPulls reads the list again unless it is younger than maxAge.
func (r *repository) openPulls(ctx context.Context, maxAge time.Duration) ([]*sdk.PullRequest, error) {
	l := &r.listed
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fetched && time.Since(l.readAt) < maxAge {
		return l.open, nil
	}
	open, err := everyPage(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return r.api.PullRequests.List(ctx, r.owner, r.name, &sdk.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc", ListOptions: page})
	})
	if err == nil {
		l.open, l.readAt = open, time.Now()
	}
	return open, err
}

func (l *listing) mayAnswer(number int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, answered := l.updated[number]
	return l.fetched && !answered
}

func (l *listing) noteRead(number int64, updated time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.updated == nil {
		l.updated = map[int64]time.Time{}
	}
	l.updated[number] = updated
}

func (l *listing) noteWrite(number int64) {
	l.noteRead(number, time.Time{})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readAt = time.Time{}
}

// takeUpdated returns when a pull request that has just been read was last changed. It is zero if that is not known.
func (l *listing) takeUpdated(number int64) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	updated, read := l.updated[number]
	if read {
		l.updated[number] = time.Time{}
	}
	return updated
}
