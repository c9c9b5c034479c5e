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

// Keys returns the keys of the whole words that a query's word matches, and those under which a word is indexed.
func Keys(word, stem string) (sought, stored []string) {
	if stored = []string{word}; stem == "" {
		stem = word
	} else if stem != word {
		stored = append(stored, stemMark+stem)
	}
	return newTerm(word, stem).keys(), stored
}
