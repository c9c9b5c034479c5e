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

// Rank returns the refs of the matches in order, as a search finds them for its first page.
func Rank(ctx context.Context, conn searchdb.DBTX, q string, projects []string) (refs []string, err error) {
	db := searchdb.New(conn)
	terms, err := parse(ctx, db, q)
	if err != nil {
		return nil, err
	}
	at, err := db.PositionGet(ctx)
	if err != nil {
		return nil, err
	}
	found, err := rank(ctx, db, q, terms, projects, at.LastID, 1)
	for _, c := range found {
		refs = append(refs, c.Ref)
	}
	return refs, err
}

// Keys returns the keys of the whole words that a query's word matches, and those under which a word is indexed.
func Keys(word string, stems map[string]string) (sought, stored []string) {
	t := newTerm(word, word)
	t.setStems(stems)
	if stored = []string{word}; t.stem != word {
		stored = append(stored, stemMark+t.stem)
	}
	return t.keys(), stored
}

// PrefixFinds reports whether a search for the words that begin with prefix leaves out a key.
func PrefixFinds(prefix, key string) bool { return term{word: prefix}.prefixFinds(key) }
