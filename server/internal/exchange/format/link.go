package format

import (
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// names finds a file's records by their ids and titles, in lower case.
type names struct {
	byID    map[string]*Record
	byTitle map[string][]*Record
}

// link gives every record a Ref, and rewrites each of its links that names a record, by any of its ids or by its title, to that Ref.
func (f *File) link() {
	n := names{map[string]*Record{}, map[string][]*Record{}}
	for i := range f.Records {
		r := &f.Records[i]
		if r.Ref == "" {
			for r.Ref = fmt.Sprint("row ", r.Row); f.ids[r.Ref]; {
				r.Ref += "'"
			}
		}
		n.byID[strings.ToLower(r.Ref)] = r
		n.byTitle[strings.ToLower(r.Title)] = append(n.byTitle[strings.ToLower(r.Title)], r)
	}
	for i, r := range f.Records {
		for _, alias := range r.aliases {
			if n.byID[strings.ToLower(alias)] == nil {
				n.byID[strings.ToLower(alias)] = &f.Records[i]
			}
		}
	}
	for i := range f.Records {
		r := &f.Records[i]
		r.DependsOn = n.rejoin(r.DependsOn)
		for _, link := range r.Links() {
			if other := f.named(n, r, *link); other != nil {
				*link = other.Ref
			}
		}
		r.DependsOn, r.aliases = distinct(r.DependsOn), nil
	}
	for i := range f.Records {
		f.checkAncestors(n, &f.Records[i])
	}
}

// rejoin puts together the titles that were split at their own commas, since Asana lists dependencies by title and quotes none.
func (n names) rejoin(items []string) (joined []string) {
	const mostPieces = 6
	for len(items) > 0 {
		size := min(len(items), mostPieces)
		for size > 1 && n.byTitle[strings.ToLower(strings.Join(items[:size], ", "))] == nil {
			size--
		}
		joined, items = append(joined, strings.Join(items[:size], ", ")), items[size:]
	}
	return joined
}

// named takes, of several rows with one title, the nearest above: Asana names a parent by title, and puts its subtasks under it.
func (f *File) named(n names, from *Record, name string) *Record {
	if r := n.byID[strings.ToLower(name)]; r != nil {
		return r
	}
	titled := n.byTitle[strings.ToLower(name)]
	at, namesake := slices.BinarySearchFunc(titled, from.Row, func(r *Record, row int) int { return r.Row - row })
	others := len(titled)
	if namesake {
		others--
	}
	switch {
	case others == 0:
		return nil
	case at > 0:
		at--
	case namesake:
		at++
	}
	if others > 1 {
		f.Warn(from.Row, words.New("import.title_twice", "value", Short(name)))
	}
	return titled[at]
}

// checkAncestors drops a dependency between a task and one above it. Other trackers allow that, but here each would wait for the other.
func (f *File) checkAncestors(n names, r *Record) {
	drop := func(from, on *Record) {
		if at := slices.Index(from.DependsOn, on.Ref); at >= 0 {
			from.DependsOn = slices.Delete(from.DependsOn, at, at+1)
			f.Warn(from.Row, words.New("import.depends_on_family"))
		}
	}
	for above, depth := n.byID[strings.ToLower(r.Parent)], 2; above != nil && above != r && depth <= api.MaxTaskDepth; above, depth = n.byID[strings.ToLower(above.Parent)], depth+1 {
		drop(above, r)
		drop(r, above)
	}
}

// distinct drops empty and repeated items, and keeps the order.
func distinct(items []string) []string {
	seen := map[string]bool{}
	items = slices.DeleteFunc(items, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated || strings.TrimSpace(item) == ""
	})
	if len(items) == 0 {
		return nil
	}
	return items
}
