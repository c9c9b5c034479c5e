package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"uix.su/teamboard/server/forge"
)

// maxRunReads bounds the search for one run.
const maxRunReads = 200

// run is a run of a workflow. Its Number counts within its repository, and its ID across all of Gitea.
type run struct {
	ID     int64  `json:"id"`
	Number int64  `json:"run_number"`
	Commit string `json:"head_sha"`
}

// findRun returns the ID of the run that a status names by its number.
// Gitea 1.25 lists runs only for a repository's owners, but shows each one by its ID to all who may read Actions.
// Both counts only rise, so the last run that was seen, which a webhook mostly brings, says where to look.
func (r *repository) findRun(ctx context.Context, commit string, number int64) (int64, error) {
	listed, response, err := r.findListed(ctx, "actions/runs?head_sha="+commit+"&", fmt.Sprint("/actions/runs/", number))
	if statusOf(response) != http.StatusForbidden {
		return listed.ID, r.jobError(response, err)
	}
	stored, _ := r.lastRuns.Load(r.ID())
	last, _ := stored.(run)
	id := last.ID + number - last.Number
	for reads := 0; reads < maxRunReads && id > 0; reads++ {
		var read run
		switch response, err := r.request(ctx, http.MethodGet, fmt.Sprint("actions/runs/", id), nil, &read); {
		case statusOf(response) == http.StatusNotFound && number != last.Number:
			id += int64(cmp.Compare(number, last.Number))
		case err != nil:
			return 0, r.jobError(response, err)
		case read.Number != number:
			last, id = read, id+number-read.Number
			r.lastRuns.Store(r.ID(), read)
		case read.Commit != commit:
			return 0, forge.ErrNoJob
		default:
			r.lastRuns.Store(r.ID(), read)
			return id, nil
		}
	}
	return 0, fmt.Errorf("gitea: run %d was not found: let the webhook reach the tracker, or make the tracker's account an owner of the repository", number)
}
