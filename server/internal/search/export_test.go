package search

import (
	"context"
	"time"

	"uix.su/teamboard/server/internal/search/searchdb"
)

// CatchUp indexes the tasks and messages of a database that no server is using.
func CatchUp(ctx context.Context, db searchdb.DBTX) error {
	x := &index{db: searchdb.New(db), turn: make(chan struct{}, 1)}
	return x.catchUp(ctx, time.Hour)
}
