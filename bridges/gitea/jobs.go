package gitea

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/bridges/internal/hosting"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/server/forge"
)

// cancelled is all that tells a cancelled job from a failed one. Gitea does not translate it.
const cancelled = "Has been cancelled"

var (
	_ forge.JobReader   = (*repository)(nil)
	_ forge.JobRerunner = (*repository)(nil)
	_ forge.JobNamer    = (*repository)(nil)

	// jobPage ends a job's address. Up to Gitea 1.25 it has the run's number and the job's position, and neither's ID.
	jobPage = regexp.MustCompile(`/actions/runs/(\d{1,15})/jobs/\d+$`)
)

// Twins implements forge.JobNamer.
func (*repository) Twins(context string) []string { return hosting.Twins(context) }

// JobLog implements forge.JobReader.
func (r *repository) JobLog(ctx context.Context, commit string, status forge.Status, limit int) (string, error) {
	job, err := r.findJob(ctx, commit, status)
	if err != nil {
		return "", err
	}
	var log string
	read := func(body io.Reader) (err error) {
		log, err = hosting.LogTail(body, limit)
		return err
	}
	if response, err := r.request(ctx, http.MethodGet, fmt.Sprintf("actions/jobs/%d/logs", job.ID), nil, read); err != nil {
		return "", r.jobError(response, err)
	}
	return mask.New(r.token).Text(log), nil
}

// RerunJob implements forge.JobRerunner. Gitea 1.25 lacks the call, and answers 404.
func (r *repository) RerunJob(ctx context.Context, commit string, status forge.Status) error {
	job, err := r.findJob(ctx, commit, status)
	if err != nil {
		return err
	}
	response, err := r.request(ctx, http.MethodPost, fmt.Sprintf("actions/runs/%d/jobs/%d/rerun", job.RunID, job.ID), nil, nil)
	switch statusOf(response) {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusConflict, http.StatusUnprocessableEntity:
		return &forge.Refusal{Reason: r.printable(err.Error())}
	}
	return r.jobError(response, err)
}

// page is a run or a job of Actions.
type page struct {
	ID    int64  `json:"id"`
	RunID int64  `json:"run_id"`
	URL   string `json:"html_url"`
}

// findJob looks for a status's address among the commit's own jobs. Anybody who can post a status chooses that address, so it is never fetched.
func (r *repository) findJob(ctx context.Context, commit string, status forge.Status) (page, error) {
	ends := jobPage.FindStringSubmatch(status.URL)
	if ends == nil || !strings.HasSuffix(strings.ToLower(status.URL), strings.ToLower("/"+r.owner+"/"+r.name+ends[0])) {
		return page{}, forge.ErrNoJob
	}
	number, _ := strconv.ParseInt(ends[1], 10, 64) // the pattern admits only digits, and few
	run, err := r.findRun(ctx, commit, number)
	if err != nil {
		return page{}, err
	}
	job, response, err := r.findListed(ctx, fmt.Sprintf("actions/runs/%d/jobs?", run), ends[0])
	return job, r.jobError(response, err)
}

// findListed pages through runs or jobs for the one whose address has an end.
func (r *repository) findListed(ctx context.Context, list, end string) (page, *sdk.Response, error) {
	for number, seen := 1, 0; ; number++ {
		var found struct {
			Total int    `json:"total_count"`
			Runs  []page `json:"workflow_runs"`
			Jobs  []page `json:"jobs"`
		}
		if response, err := r.request(ctx, http.MethodGet, fmt.Sprintf("%spage=%d&limit=%d", list, number, pageSize), nil, &found); err != nil {
			return page{}, response, err
		}
		for _, item := range append(found.Runs, found.Jobs...) {
			if seen++; strings.HasSuffix(item.URL, end) {
				return item, nil, nil
			}
		}
		if len(found.Runs)+len(found.Jobs) == 0 || seen >= found.Total {
			return page{}, nil, forge.ErrNoJob
		}
	}
}

func (r *repository) jobError(response *sdk.Response, err error) error {
	if code := statusOf(response); code == http.StatusNotFound || code == http.StatusMethodNotAllowed || errors.Is(err, forge.ErrNoJob) {
		return forge.ErrNoJob
	}
	return r.displayError(err)
}
