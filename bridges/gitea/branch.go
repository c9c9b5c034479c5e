package gitea

import (
	"context"
	"net/http"
	"time"

	sdk "code.gitea.io/sdk/gitea"
)

const (
	firstPushPause = 100 * time.Millisecond
	firstPushTries = 200
)

// branch reads a branch. After a repository's first push, Gitea lists the branch at once but counts the
// repository as empty until its queue has caught up. Meanwhile this read fails with a 500, so it waits for that.
func (r *repository) branch(ctx context.Context, name string) (*sdk.Branch, error) {
	client := r.client(ctx)
	for try := 1; ; try++ {
		repo, _, err := client.GetRepo(r.owner, r.name)
		if err != nil {
			return nil, err
		}
		branch, response, err := client.GetRepoBranch(r.owner, r.name, name)
		if !repo.Empty || statusOf(response) != http.StatusInternalServerError || try == firstPushTries {
			return branch, err
		}
		time.Sleep(firstPushPause)
	}
}
