package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/search/searchdb"
)

const (
	// candidates is how many of the newest matches are ranked: so many by title, and so many more by any text.
	candidates = 300
	// maxHits ends the pages, each of which reads the matches before it again.
	maxHits  = 10_000
	maxTerms = 12
)

type candidate struct {
	searchdb.CandidatesRow
	score int
}

func (x *index) search(ctx context.Context, c *call.Call, in api.BoardSearchInput) (page api.List[api.Hit], err error) {
	at, err := x.db.PositionGet(ctx)
	if err != nil {
		return page, err
	}
	x.progress.await(ctx, at.Seq, at.Head)
	err = c.Read(ctx, func(tx *call.Tx) error {
		page, err = find(ctx, tx, in)
		return err
	})
	return page, err
}

func find(ctx context.Context, tx *call.Tx, in api.BoardSearchInput) (page api.List[api.Hit], err error) {
	var projects []string
	if in.Project != "" {
		project, err := tx.Project(in.Project)
		if err != nil {
			return page, err
		}
		projects = []string{project.Key}
	} else if listed := tx.Listed(); listed != nil {
		projects = append([]string{""}, listed...)
	}
	from, err := call.After[uint16](tx, in.Page)
	if err != nil {
		return page, err
	}
	terms, err := parse(ctx, tx, in.Q)
	if err != nil {
		return page, err
	}
	at, err := searchdb.New(tx).PositionGet(ctx)
	if err != nil {
		return page, err
	}
	// An index that lags still holds the words that an edit has replaced.
	outdated, err := searchdb.New(tx).MessagesOutdated(ctx, at.Seq)
	if err != nil {
		return page, err
	}
	start := int(*cmp.Or(from, new(uint16)))
	end := min(start+in.Size()+1, maxHits)
	found, err := rank(ctx, tx, in.Q, terms, projects, at.LastID/shelfSize, end+len(outdated))
	if err != nil {
		return page, err
	}
	found = slices.DeleteFunc(found, func(c candidate) bool { return c.Kind == api.HitMessage && slices.Contains(outdated, c.Ref) })
	end = min(end, len(found))
	hits, err := loadHits(ctx, tx, found[min(start, end):end], terms)
	if err != nil {
		return page, err
	}
	page, err = call.List(tx, in.Page, hits, func(i int) int { return start + i + 1 })
	// The head tells a caller whether the index had come to the event that it looks for.
	page.Head = at.Seq
	return page, err
}

// parse drops words such as "the" and "и", unless the query has no others.
func parse(ctx context.Context, tx *call.Tx, q string) ([]term, error) {
	var all []string
	for word := range words(q) {
		if len(all) < maxTerms && !slices.Contains(all, word.folded) {
			all = append(all, word.folded)
		}
	}
	stems, err := searchdb.New(tx).Stems(ctx, all)
	telling := slices.ContainsFunc(stems, func(stem string) bool { return stem != "" })
	var terms []term
	for i, stem := range stems {
		if stem != "" || !telling {
			terms = append(terms, newTerm(all[i], cmp.Or(stem, all[i])))
		}
	}
	return terms, err
}

// rank orders the matches within projects: a task named by its key, then
// titles before other text, whole words before prefixes, and newer before older.
// If more are wanted than it ranks, older ones follow from the newest, so a longer list begins as a shorter one does.
func rank(ctx context.Context, tx *call.Tx, q string, terms []term, projects []string, newestShelf int64, wanted int) ([]candidate, error) {
	if len(terms) == 0 {
		return nil, nil
	}
	db := searchdb.New(tx)
	named, err := db.TasksNamed(ctx, strings.Fields(strings.ToUpper(q)))
	if err != nil {
		return nil, err
	}
	var found []candidate
	seen := map[string]bool{}
	add := func(row searchdb.CandidatesRow, score int) {
		if !seen[row.Kind+row.Ref] {
			seen[row.Kind+row.Ref], found = true, append(found, candidate{row, score})
		}
	}
	for _, task := range named {
		if projects == nil || slices.Contains(projects, task.Project) {
			add(searchdb.CandidatesRow{Kind: api.HitTask, Ref: task.Ref}, 1000)
		}
	}
	for _, place := range []string{inTitle, anywhere} {
		query := searchdb.CandidatesParams{Query: tsquery(terms, place, true), Exact: tsquery(terms, place, false), Newest: newestShelf, Most: candidates}
		if place == anywhere {
			query.Most = max(candidates, wanted)
		}
		if projects != nil {
			query.Query += " & " + anyOf(inProject, projects)
		}
		rows, err := db.Candidates(ctx, query)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			if i < candidates {
				add(row, score(row, place))
			} else {
				add(row, -1)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return b.score - a.score })
	return found, nil
}

func score(row searchdb.CandidatesRow, place string) (score int) {
	if row.Exact {
		score += 50
	}
	if row.Kind != api.HitMessage {
		score++
	}
	if place == inTitle {
		// The fewer other words a title has, the more it is about these.
		score += 140 - min(len(strings.Fields(row.Title)), 40)
	}
	return score
}
