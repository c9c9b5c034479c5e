package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"uix.su/teamboard/server/forge"
)

// Statuses does without the combined status, which covers one page only and
// counts a warning or a skipped job as a success. It asks for an order that the
// SDK cannot, because the default one has ties, which let a row slip between pages.
func (r *repository) Statuses(ctx context.Context, commit string) ([]forge.Status, error) {
	all, err := everyPage(func(page sdk.ListOptions) (items []*sdk.Status, response *sdk.Response, err error) {
		path := fmt.Sprintf("statuses/%s?sort=highestindex&page=%d&limit=%d", commit, page.Page, page.PageSize)
		response, err = r.request(ctx, http.MethodGet, path, nil, &items)
		return items, response, err
	})
	if err != nil {
		return nil, r.displayError(err)
	}
	slices.SortFunc(all, func(a, b *sdk.Status) int { return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(b.ID, a.ID)) })
	var latest []forge.Status
	for _, status := range slices.CompactFunc(all, func(a, b *sdk.Status) bool { return a.Context == b.Context }) {
		state := forge.State(status.State)
		if status.State == sdk.StatusError {
			state = forge.Failure
		}
		// Gitea Actions links to its jobs by path.
		link := status.TargetURL
		if link != "" && link[0] == '/' {
			link = r.origin + link
		}
		latest = append(latest, forge.Status{Context: storable(status.Context), State: state, Description: storable(status.Description), URL: storable(link),
			Cancelled: state == forge.Failure && status.Description == cancelled})
	}
	return latest, nil
}

func (r *repository) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	_, _, err := r.client(ctx).CreateStatus(r.owner, r.name, commit, sdk.CreateStatusOption{
		State: sdk.StatusState(status.State), Context: status.Context, Description: status.Description, TargetURL: status.URL,
	})
	return r.displayError(err)
}
