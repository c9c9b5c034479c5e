package erase

import (
	"context"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
)

// pruneInterval is long, since the clones of submodules go too, and have to be fetched again.
const pruneInterval = 7 * 24 * time.Hour

// pruneClones works on every server, since each has clones of its own. One that was away does it when it starts.
func pruneClones(p *call.Pipeline, forges *repository.Forges) {
	deleted := make(chan struct{}, 1)
	p.Feed.Observe(func(event *api.Event) {
		if event.Type == api.EventProjectDeleted && len(deleted) == 0 {
			deleted <- struct{}{} // only the feed's one goroutine sends
		}
	})
	p.EveryOrWhen("remove unused clones", pruneInterval, deleted, func(ctx context.Context) error {
		var used []api.Repo
		asOf := time.Now()
		err := p.SystemRead(ctx, func(tx *call.Tx) error {
			for _, project := range tx.Roster.Projects {
				if project.Repo != nil {
					used = append(used, *project.Repo)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return forges.Prune(used, asOf)
	})
}
