package search

import (
	"slices"
	"strings"

	"uix.su/teamboard/server/internal/call"
)

// A snippet's length, in words around the first match and in characters.
const (
	wordsBefore  = 8
	wordsInAll   = 32
	snippetLimit = 400
)

// snippet returns the text around the first match, or else its beginning, and the words there that match.
// Both are copies, since a slice of the text would keep all of it in memory.
func snippet(text string, terms []term) (string, []string) {
	matches := func(w word) bool { return slices.ContainsFunc(terms, func(t term) bool { return t.matches(w.folded) }) }
	start, before := 0, []int{0}
	for w := range words(text) {
		if matches(w) {
			start = before[max(0, len(before)-wordsBefore)]
			if w.start-start > snippetLimit/2 {
				start = w.start
			}
			break
		}
		before = append(before, w.start)
	}
	text, matched, count := text[start:], []string{}, 0
	for w := range words(text) {
		if count++; count > wordsInAll {
			text = text[:w.start] + "…"
			break
		}
		if found := text[w.start:w.end]; matches(w) && len(found) < snippetLimit && !slices.Contains(matched, found) {
			matched = append(matched, strings.Clone(found))
		}
	}
	if start > 0 {
		text = "…" + text
	}
	return strings.Clone(call.Clip(strings.Join(strings.Fields(text), " "), snippetLimit)), matched
}
