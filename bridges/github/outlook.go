package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/server/forge"
)

const (
	// suiteTime is left for an app to start on the suite that GitHub has queued for it. GitHub queues one
	// for every app that may write checks, and those of apps that never do stay queued for ever.
	suiteTime = time.Minute
	// laterChecks names the pending status that stands for such a suite.
	laterChecks = "checks that may still start"
)

// outlook is what a commit's statuses and check runs do not say themselves.
type outlook struct {
	workflows workflows
	awaited   []forge.Status

	// seenAt is when this server first read the commit.
	seenAt, readAt time.Time
	// basis sums up the statuses and check runs that it goes with. It is zero for an outlook that is bound to change by itself.
	basis [sha256.Size]byte
}

// lookAhead finds the checks that GitHub shows to be on their way. The merge queue leaves time for those of which it shows nothing.
func (r *repository) lookAhead(ctx context.Context, commit string, statuses []*sdk.RepoStatus, runs []*sdk.CheckRun) (outlook, error) {
	var reported []string
	var summary []byte
	for _, status := range statuses {
		if status.GetContext() != forge.StatusContext {
			reported, summary = append(reported, status.GetContext()), fmt.Appendln(summary, status.GetID())
		}
	}
	for _, run := range runs {
		reported, summary = append(reported, run.GetName()), fmt.Appendln(summary, run.GetID(), conclusion(run))
	}
	last, seen := r.outlook.Get(r.key(commit))
	if last.basis == sha256.Sum256(summary) && r.recent(last.readAt) {
		return last, nil
	}
	now := r.limits.date()
	next := outlook{seenAt: last.seenAt, readAt: now}
	if !seen {
		next.seenAt = now
	}

	var err error
	if next.workflows, err = r.workflows(ctx, commit); err != nil {
		return next, err
	}
	required, arrived, err := r.expectations(ctx, commit, next.seenAt)
	if err != nil {
		return next, err
	}
	next.awaited = next.workflows.unreported(runs)
	for _, name := range required {
		if name != forge.StatusContext && !slices.Contains(reported, name) {
			next.awaited = append(next.awaited, forge.Status{Context: name, State: forge.Pending})
		}
	}
	age := now.Sub(arrived)
	// With nothing reported there is nothing to mistake for green.
	if len(reported) > 0 && age < suiteTime {
		if queued, err := r.hasQueuedSuite(ctx, commit, next.workflows); err != nil {
			return next, err
		} else if queued {
			next.awaited = append(next.awaited, forge.Status{Context: laterChecks, State: forge.Pending})
		}
	}
	// A required context that appears changes the basis, but a workflow can end without changing it.
	if age >= suiteTime && !slices.ContainsFunc(next.workflows.unreported(runs), func(s forge.Status) bool { return s.State == forge.Pending }) {
		next.basis = sha256.Sum256(summary)
	}
	r.outlook.Add(r.key(commit), next)
	return next, nil
}

// expectations returns the contexts that the base of a commit's pull request requires, and a moment by which the commit had
// reached that pull request. GitHub does not say when it did, but it was neither after seenAt nor after the last change.
func (r *repository) expectations(ctx context.Context, commit string, seenAt time.Time) (required []string, arrived time.Time, err error) {
	open, err := r.openPulls(ctx, listingLife)
	var pull *sdk.PullRequest
	for _, p := range open {
		if p.GetHead().GetSHA() == commit && !pullOf(p).Fork {
			pull = p
		}
	}
	if err != nil || pull == nil {
		return nil, seenAt, err
	}
	arrived = seenAt
	if updated := pull.GetUpdatedAt().Time; updated.Before(arrived) {
		arrived = updated
	}
	// Opening a pull request starts workflows of its own, however old the commit is.
	if created := pull.GetCreatedAt().Time; created.After(arrived) {
		arrived = created
	}
	required, err = r.requiredContexts(ctx, pull.GetBase().GetRef())
	return required, arrived, err
}

func (r *repository) hasQueuedSuite(ctx context.Context, commit string, known workflows) (bool, error) {
	suites, err := everyPage(func(page sdk.ListOptions) ([]*sdk.CheckSuite, *sdk.Response, error) {
		list, response, err := r.api.Checks.ListCheckSuitesForRef(ctx, r.owner, r.name, commit, &sdk.ListCheckSuiteOptions{ListOptions: page})
		return list.GetCheckSuites(), response, err
	})
	return slices.ContainsFunc(suites, func(s *sdk.CheckSuite) bool {
		return s.GetStatus() != "completed" && s.GetLatestCheckRunsCount() == 0 && known[s.GetID()] == nil
	}), err
}
