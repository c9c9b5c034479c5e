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
	db := searchdb.New(tx)
	terms, err := parse(ctx, db, in.Q)
	if err != nil {
		return page, err
	}
	at, err := db.PositionGet(ctx)
	if err != nil {
		return page, err
	}
	// An index that lags still holds the words that an edit has replaced.
	outdated, err := db.MessagesOutdated(ctx, at.Seq)
	if err != nil {
		return page, err
	}
	start := int(*cmp.Or(from, new(uint16)))
	end := min(start+in.Size()+1, maxHits)
	found, err := rank(ctx, db, in.Q, terms, projects, at.LastID, end+len(outdated))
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
func parse(ctx context.Context, db *searchdb.Queries, q string) ([]term, error) {
	var all, forms []string
	for word := range words(q) {
		if len(all) < maxTerms && !slices.Contains(all, word.folded) {
			all = append(all, word.folded)
		}
	}
	terms := make([]term, len(all))
	for i, word := range all {
		terms[i] = newTerm(word, word)
		forms = append(forms, terms[i].forms...)
	}
	found, err := db.Stems(ctx, forms)
	if err != nil {
		return nil, err
	}
	stems := map[string]string{}
	for i, stem := range found {
		stems[forms[i]] = stem
	}
	for i := range terms {
		terms[i].setStems(stems)
	}
	if slices.ContainsFunc(all, func(word string) bool { return stems[word] != "" }) {
		terms = slices.DeleteFunc(terms, func(t term) bool { return stems[t.word] == "" })
	}
	return terms, nil
}

// rank orders the matches within projects: a task named by its key, then
// titles before other text, whole words before prefixes, and newer before older.
// If more are wanted than it ranks, older ones follow from the newest, so a longer list begins as a shorter one does.
func rank(ctx context.Context, db *searchdb.Queries, q string, terms []term, projects []string, lastID int64, wanted int) ([]candidate, error) {
	if len(terms) == 0 {
		return nil, nil
	}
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
	rows, err := walk(ctx, db, terms, projects, lastID, max(candidates, wanted))
	if err != nil {
		return nil, err
	}
	titles := 0
	for i, row := range rows {
		if row.InTitle {
			titles++
		}
		if i < candidates || row.InTitle && titles <= candidates {
			add(row, score(row))
		} else {
			add(row, -1)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return b.score - a.score })
	return found, nil
}

// walk lists the newest matches in any text, up to most, and then as many older matches in titles as are still to be ranked.
// A match in a title is one in any text too, so titles are sought only from where the first search has stopped.
func walk(ctx context.Context, db *searchdb.Queries, terms []term, projects []string, lastID int64, most int) ([]searchdb.CandidatesRow, error) {
	var within string
	if projects != nil {
		within = " & " + anyOf(inProject, projects)
	}
	query := searchdb.CandidatesParams{
		Query: tsquery(terms, anywhere, true) + within, Exact: tsquery(terms, anywhere, false),
		Title: tsquery(terms, inTitle, true), ExactTitle: tsquery(terms, inTitle, false),
		LastID: lastID, Newest: lastID / shelfSize, Most: most,
	}
	rows, err := db.Candidates(ctx, query)
	if err != nil || len(rows) < most {
		return rows, err
	}
	query.Query, query.LastID, query.Most = query.Title+within, rows[most-1].ID-1, candidates
	query.Newest = query.LastID / shelfSize
	for _, row := range rows {
		if row.InTitle {
			query.Most--
		}
	}
	if query.Most <= 0 {
		return rows, nil
	}
	older, err := db.Candidates(ctx, query)
	return append(rows, older...), err
}

func score(row searchdb.CandidatesRow) (score int) {
	if row.Exact {
		score += 50
	}
	if row.Kind != api.HitMessage {
		score++
	}
	if row.InTitle {
		// The fewer other words a title has, the more it is about these.
		score += 140 - min(len(strings.Fields(row.Title)), 40)
	}
	return score
}
