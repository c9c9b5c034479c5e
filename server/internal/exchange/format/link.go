package format

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
)

// link gives every record a Ref and an Identity, and rewrites each of its
// links that names a record, by any of its ids or by its title, to that Ref.
func (f *File) link() error {
	byID, byTitle, seen := map[string]*Record{}, map[string][]*Record{}, map[string]int{}
	for i := range f.Records {
		r := &f.Records[i]
		r.Identity = identify(*r, seen)
		if r.Ref == "" {
			r.Ref = fmt.Sprint("row ", r.Row)
		}
		if other := byID[strings.ToLower(r.Ref)]; other != nil {
			return RowError(r.Row, "the id %.60q is already used in row %d", r.Ref, other.Row)
		}
		byID[strings.ToLower(r.Ref)] = r
		byTitle[strings.ToLower(r.Title)] = append(byTitle[strings.ToLower(r.Title)], r)
	}
	for i, r := range f.Records {
		for _, alias := range r.aliases {
			if byID[strings.ToLower(alias)] == nil {
				byID[strings.ToLower(alias)] = &f.Records[i]
			}
		}
	}
	for i := range f.Records {
		r := &f.Records[i]
		for _, link := range r.Links() {
			name := *link
			switch id, titled := byID[strings.ToLower(name)], byTitle[strings.ToLower(name)]; {
			case id != nil:
				*link = id.Ref
			case len(titled) == 1:
				*link = titled[0].Ref
			case len(titled) > 1:
				return RowError(r.Row, "%.60q is the title of rows %d and %d; name the task by an id", name, titled[0].Row, titled[1].Row)
			}
		}
		r.DependsOn, r.aliases = distinct(r.DependsOn), nil
		r.Labels, r.Capabilities = distinct(r.Labels), distinct(r.Capabilities)
	}
	for i := range f.Records {
		for r, depth := &f.Records[i], 1; r != nil; r, depth = byID[strings.ToLower(r.Parent)], depth+1 {
			if depth > api.MaxTaskDepth {
				return RowError(f.Records[i].Row, "its parents go round in a circle, or nest deeper than %d", api.MaxTaskDepth)
			}
		}
	}
	return nil
}

// identify trusts an id that has a tracker's prefix. A bare number is not
// enough, since every spreadsheet counts from 1, so there the text decides.
func identify(r Record, seen map[string]int) string {
	if strings.ContainsFunc(r.Ref, unicode.IsLetter) {
		return IdentityOf(r.Ref)
	}
	text := r.Ref + "\x00" + r.Title
	if r.Ref == "" {
		text += "\x00" + r.Description
	}
	seen[text]++
	return fmt.Sprintf("text:%x:%d", sha256.Sum256([]byte(text)), seen[text])
}

// IdentityOf is the Identity of a record with a tracker's id.
func IdentityOf(id string) string {
	return fmt.Sprintf("id:%x", sha256.Sum256([]byte(strings.ToLower(id))))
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
