package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/server/forge"
)

// actionsApp makes a check suite for each run of a workflow, and in it a check run for each job.
const actionsApp = "github-actions"

// unrelatedEvents start workflows on whichever commit is the tip of the default branch, and say nothing of it.
var unrelatedEvents = []string{"schedule", "issues", "issue_comment"}

// workflow is a run of one.
type workflow struct {
	id, definition   int64
	name, event, url string
	attempt          int
	// conclusion is empty until it has finished.
	conclusion string
	// counts is false for a run that another has replaced.
	counts bool
}

// workflows are a commit's, by the id of their check suite.
type workflows map[int64]*workflow

func (r *repository) workflows(ctx context.Context, commit string) (workflows, error) {
	runs, err := everyPage(func(page sdk.ListOptions) ([]*sdk.WorkflowRun, *sdk.Response, error) {
		list, response, err := r.api.Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, &sdk.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page})
		return list.GetWorkflowRuns(), response, err
	})
	if err != nil && !unoffered(err) {
		return nil, err
	}
	all := workflows{}
	for _, run := range runs {
		all[run.GetCheckSuiteID()] = &workflow{
			id: run.GetID(), definition: run.GetWorkflowID(), name: cmp.Or(run.GetName(), run.GetPath()), event: run.GetEvent(), url: run.GetHTMLURL(),
			attempt: max(run.GetRunAttempt(), 1), conclusion: conclusion(run),
		}
	}
	for _, w := range all {
		w.counts = !slices.Contains(unrelatedEvents, w.event)
		for _, other := range all {
			w.counts = w.counts && !other.replaces(w)
		}
	}
	return all, nil
}

// concluding is a check run or a workflow's run.
type concluding interface {
	GetStatus() string
	GetConclusion() string
}

// conclusion is empty for a run that has not finished, whatever an earlier attempt has left in it.
func conclusion(run concluding) string {
	if run.GetStatus() != "completed" {
		return ""
	}
	return run.GetConclusion()
}

// replaces says which of two runs of a workflow for one event counts, as when a commit is pushed to
// a second branch: the later one, unless it was cancelled or skipped and the earlier one was not.
func (w *workflow) replaces(other *workflow) bool {
	if w.definition != other.definition || w.event != other.event {
		return false
	}
	if w.void() != other.void() {
		return other.void()
	}
	return w.id > other.id
}

func (w *workflow) void() bool { return w.conclusion == "cancelled" || w.conclusion == "skipped" }

// reports has the latest attempt of each check run. A job is named as GitHub's pages name it,
// after its workflow and the event, since the name of its check run is only its own.
func (all workflows) reports(runs []*sdk.CheckRun) (reports []report) {
	type identity struct {
		app, suite int64
		name       string
	}
	attempts := map[identity][]*sdk.CheckRun{}
	for _, run := range slices.SortedFunc(slices.Values(runs), func(a, b *sdk.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) }) {
		id := identity{run.GetApp().GetID(), run.GetCheckSuite().GetID(), run.GetName()}
		attempts[id] = append(attempts[id], run)
	}
	for id, newestFirst := range attempts {
		name, current := id.name, 1
		if w := all[id.suite]; w != nil {
			if !w.counts {
				continue
			}
			// Each attempt has a check run for each job, and several jobs of a workflow can have one name.
			name, current = fmt.Sprintf("%s / %s (%s)", w.name, id.name, w.event), (len(newestFirst)+w.attempt-1)/w.attempt
		}
		for _, run := range newestFirst[:current] {
			reports = append(reports, report{run: run, Status: forge.Status{
				Context: name, State: stateOf(conclusion(run)), Description: run.GetOutput().GetTitle(), URL: cmp.Or(run.GetHTMLURL(), run.GetDetailsURL()),
				Cancelled: conclusion(run) == "cancelled"}})
		}
	}
	slices.SortFunc(reports, func(a, b report) int { return cmp.Compare(b.run.GetID(), a.run.GetID()) })
	return reports
}

// unreported has a status for each workflow that its check runs do not speak for. A job gets its check run only once
// those that it needs have finished, and a workflow with a fault in its file fails without a job that does.
func (all workflows) unreported(runs []*sdk.CheckRun) (statuses []forge.Status) {
	for suite, w := range all {
		var started, running, failed bool
		for _, run := range runs {
			if run.GetCheckSuite().GetID() == suite {
				state := stateOf(conclusion(run))
				started, running, failed = true, running || state == forge.Pending, failed || state == forge.Failure
			}
		}
		state := stateOf(w.conclusion)
		if w.counts && !running && (!started || state == forge.Pending || state == forge.Failure && !failed) {
			statuses = append(statuses, forge.Status{Context: fmt.Sprintf("%s (%s)", w.name, w.event), State: state, URL: w.url, Cancelled: w.conclusion == "cancelled"})
		}
	}
	return statuses
}

// Twins implements forge.JobNamer.
func (*repository) Twins(context string) []string { return hosting.Twins(context) }
