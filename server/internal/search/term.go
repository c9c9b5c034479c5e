package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/server/internal/declension"
)

// stemMark stands before a stem that differs from its word, so that the noun дела does not find делать by its stem.
const stemMark = "~"

// term is one word of a query. It matches the words that share its stem, that may be forms of the same noun, or that it begins.
type term struct {
	word, stem string
	// forms are sorted.
	forms []string
	// sought are the forms that the stem's keys would not find.
	sought []string
}

func newTerm(word, stem string) term {
	forms := declension.Forms(word)
	return term{word, stem, forms, forms}
}

// setStems takes the stems of the term's forms. A stop word has none.
func (t *term) setStems(stems map[string]string) {
	t.stem = cmp.Or(stems[t.word], t.word)
	t.sought = slices.DeleteFunc(slices.Clone(t.forms), func(form string) bool { return stems[form] == t.stem })
}

// keys are those of the whole words that the term matches.
func (t term) keys() []string {
	return append([]string{t.stem, stemMark + t.stem, stemMark + t.word}, t.sought...)
}

// prefixFinds reports whether every word that has this key begins with the term's word.
// A word begins with its stem, but for the last letters, which the English stemmer may change: hoping, study, skies, possibility.
func (t term) prefixFinds(key string) bool {
	if stem, ok := strings.CutPrefix(key, stemMark); ok {
		key = strings.TrimRight(stem, "eily")
	}
	return strings.HasPrefix(key, t.word)
}

// isPrefix is false for one letter and for a number, which begin too much that is unrelated.
func (t term) isPrefix() bool {
	return utf8.RuneCountInString(t.word) > 1 && strings.ContainsFunc(t.word, unicode.IsLetter)
}

// matches is the index's answer as near as it can be had without a stemmer, for snippets.
func (t term) matches(word string) bool {
	if _, isForm := slices.BinarySearch(t.forms, word); isForm {
		return true
	}
	// Study and studies are both studi.
	return t.isPrefix() && (strings.HasPrefix(word, t.word) || strings.HasPrefix(word, strings.TrimSuffix(t.stem, "i")))
}

// tsquery requires every term in a place, with # for the shelf. Words hold no quotes, so they need no escaping.
func tsquery(terms []term, place string, prefixes bool) string {
	var all []string
	for _, t := range terms {
		if prefixes && t.isPrefix() {
			clause := "'#" + place + t.word + "':*"
			// Each key costs a look-up on every shelf.
			if others := slices.DeleteFunc(t.keys(), t.prefixFinds); len(others) > 0 {
				clause = anyOf(place, others) + " | " + clause
			}
			all = append(all, "("+clause+")")
		} else {
			all = append(all, anyOf(place, t.keys()))
		}
	}
	return strings.Join(all, " & ")
}

func anyOf(place string, values []string) string {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	return "('#" + place + strings.Join(values, "' | '#"+place) + "')"
}
