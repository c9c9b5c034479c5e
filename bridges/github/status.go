package github

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// report is one context's status, with the check run behind it if there is one.
type report struct {
	forge.Status
	run *sdk.CheckRun
}

// Statuses joins commit statuses and check runs, and adds a pending status for whatever is still to come.
func (r *repository) Statuses(ctx context.Context, commit string) ([]forge.Status, error) {
	reports, err := r.reports(ctx, commit)
	var statuses []forge.Status
	for _, report := range reports {
		statuses = append(statuses, report.Status)
	}
	return statuses, r.displayError(err)
}

func (r *repository) reports(ctx context.Context, commit string) ([]report, error) {
	// The combined status has the latest of each context. Its own verdict leaves out check runs.
	statuses, err := everyPage(func(page sdk.ListOptions) ([]*sdk.RepoStatus, *sdk.Response, error) {
		combined, response, err := r.api.Repositories.GetCombinedStatus(ctx, r.owner, r.name, commit, &page)
		return combined.GetStatuses(), response, err
	})
	if err != nil {
		return nil, err
	}
	// What the filter "latest" does with jobs of one name is not documented.
	runs, err := everyPage(func(page sdk.ListOptions) ([]*sdk.CheckRun, *sdk.Response, error) {
		list, response, err := r.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, commit, &sdk.ListCheckRunsOptions{Filter: new("all"), ListOptions: page})
		return list.GetCheckRuns(), response, err
	})
	if err != nil {
		return nil, err
	}
	ahead, err := r.lookAhead(ctx, commit, statuses, runs)
	if err != nil {
		return nil, err
	}
	reports := ahead.workflows.reports(runs)
	for _, status := range statuses {
		reports = append(reports, report{Status: forge.Status{
			Context: status.GetContext(), State: stateOf(status.GetState()), Description: status.GetDescription(), URL: status.GetTargetURL()}})
	}
	for _, status := range ahead.awaited {
		reports = append(reports, report{Status: status})
	}
	for i := range reports {
		s := &reports[i].Status
		s.Context, s.Description, s.URL = hosting.Storable(s.Context), hosting.Storable(s.Description), hosting.Storable(s.URL)
	}
	// Where several share a name the worst stands, so that a green one hides nothing.
	slices.SortStableFunc(reports, func(a, b report) int {
		return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(severity(b.State), severity(a.State)))
	})
	return slices.CompactFunc(reports, func(a, b report) bool { return a.Context == b.Context }), nil
}

// stateOf reads a commit status's state, or a conclusion. GitHub lets a neutral one merge, as it does a skipped one, but it proves as little.
// The others, action_required and stale, are nothing that an author could mend.
func stateOf(outcome string) forge.State {
	switch outcome {
	case "":
		return forge.Pending
	case "error", "cancelled", "timed_out", "startup_failure":
		return forge.Failure
	case "neutral":
		return forge.Skipped
	}
	return forge.State(hosting.Storable(outcome))
}

func severity(state forge.State) int {
	switch state {
	case forge.Success:
		return 0
	case forge.Skipped:
		return 1
	case forge.Failure:
		return 3
	}
	return 2
}

func (r *repository) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	created := sdk.RepoStatus{State: new(string(status.State)), Context: &status.Context, Description: clip(status.Description, maxDescription)}
	if status.URL != "" {
		created.TargetURL = &status.URL
	}
	_, _, err := r.api.Repositories.CreateStatus(ctx, r.owner, r.name, commit, created)
	return r.displayError(err)
}
