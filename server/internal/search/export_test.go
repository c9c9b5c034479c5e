package search

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/search/searchdb"
)

// CatchUp indexes the tasks and messages of a database that no server is using.
func CatchUp(ctx context.Context, db searchdb.DBTX) error {
	_, err := (&index{db: searchdb.New(db)}).catchUp(ctx)
	return err
}

// TaskHits loads tasks as a page of results does.
func TaskHits(ctx context.Context, db searchdb.DBTX, keys []string) ([]api.Hit, error) {
	found := make([]candidate, len(keys))
	for i, key := range keys {
		found[i].Kind, found[i].Ref = api.HitTask, key
	}
	return loadHits(ctx, db, found, []term{newTerm("pears", "pear")})
}
