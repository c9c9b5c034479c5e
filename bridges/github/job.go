package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

// JobLog has for the check run of another app than Actions what that app has written into it.
func (r *repository) JobLog(ctx context.Context, commit string, status forge.Status, limit int) (string, error) {
	run, err := r.checkRun(ctx, commit, status)
	if err != nil {
		return "", err
	}
	var log string
	if run.GetApp().GetSlug() == actionsApp {
		log, err = r.download(ctx, run.GetID(), limit)
	} else if written := strings.TrimSpace(run.GetOutput().GetSummary() + "\n\n" + run.GetOutput().GetText()); written != "" {
		log, err = hosting.LogTail(strings.NewReader(written), limit)
	} else {
		return "", forge.ErrNoJob
	}
	// A log is gone once the repository's retention has passed.
	if statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusGone {
		return "", forge.ErrNoJob
	}
	return mask.New(r.token).Text(log), r.displayError(err)
}

// download reads the log of a job, whose id is that of its check run. GitHub answers with a link to another host that
// is signed for a minute. The token does not go there, and the link is kept out of errors, since it opens the log to anybody.
func (r *repository) download(ctx context.Context, job int64, limit int) (string, error) {
	request, err := r.api.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", r.fullName(), job), nil)
	if err != nil {
		return "", err
	}
	answer, err := r.api.BareDo(request)
	redirect, elsewhere := errors.AsType[*sdk.RedirectionError](err)
	if err == nil { // an Enterprise server may keep its logs itself
		defer answer.Body.Close()
		return hosting.LogTail(answer.Body, limit)
	} else if !elsewhere || redirect.Location == nil {
		return "", err
	}
	if request, err = http.NewRequestWithContext(ctx, http.MethodGet, request.URL.ResolveReference(redirect.Location).String(), nil); err != nil {
		return "", errors.New("the link to the log is malformed")
	}
	response, err := r.downloads.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("the log at %s: %w", request.URL.Host, failed.Err)
	} else if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the log at %s: %s", request.URL.Host, response.Status)
	}
	return hosting.LogTail(response.Body, limit)
}

// RerunJob serves Actions alone, since only the app that made a check run may ask for it again. The jobs that need this one run again too.
func (r *repository) RerunJob(ctx context.Context, commit string, status forge.Status) error {
	run, err := r.checkRun(ctx, commit, status)
	if err != nil {
		return err
	} else if run.GetApp().GetSlug() != actionsApp {
		return forge.ErrNoJob
	}
	_, err = r.api.Actions.RerunJobByID(ctx, r.owner, r.name, run.GetID())
	if last, ok := r.outlook.Get(r.key(commit)); ok {
		r.outlook.Add(r.key(commit), outlook{seenAt: last.seenAt})
	}
	if statusOf(err)/100 == 4 {
		// GitHub reruns nothing while another job of the workflow is running.
		reason := r.reason(err)
		return found.Refusal(words.New("github.refuses", "reason", reason), strings.Contains(reason, "running"))
	}
	return r.displayError(err)
}

// checkRun finds what is behind a status now. A commit status has nothing but its link.
func (r *repository) checkRun(ctx context.Context, commit string, status forge.Status) (*sdk.CheckRun, error) {
	reports, err := r.reports(ctx, commit)
	if err != nil {
		return nil, r.displayError(err)
	}
	if i := slices.IndexFunc(reports, func(r report) bool { return r.Context == status.Context && r.run != nil }); i >= 0 {
		return reports[i].run, nil
	}
	return nil, forge.ErrNoJob
}
