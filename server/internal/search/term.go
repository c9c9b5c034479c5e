package search

import (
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
}

func newTerm(word, stem string) term { return term{word, stem, declension.Forms(word)} }

// keys are those of the whole words that the term matches.
func (t term) keys() []string {
	return append([]string{t.stem, stemMark + t.stem, stemMark + t.word}, t.forms...)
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
			// Each key costs a look-up on every shelf.
			others := slices.DeleteFunc(t.keys(), func(key string) bool { return strings.HasPrefix(key, t.word) })
			all = append(all, "("+anyOf(place, others)+" | '#"+place+t.word+"':*)")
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
