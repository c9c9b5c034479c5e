package search

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/server/internal/call"
)

// The letters that say where in an entry a key comes from.
const (
	anywhere  = "w"
	inTitle   = "t"
	inProject = "p"
)

// word is a run of letters and digits at text[start:end].
type word struct {
	start, end int
	folded     string
}

func words(text string) iter.Seq[word] {
	inside := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
	return func(yield func(word) bool) {
		end := 0
		for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inside(r) }) {
			start := end + strings.Index(text[end:], field)
			end = start + len(field)
			folded := strings.ReplaceAll(strings.ToLower(norm.NFC.String(field)), "ё", "е")
			if !yield(word{start, end, call.Clip(folded, 64)}) {
				return
			}
		}
	}
}

// term is one word of a query. It matches the words that share one of its stems, or that it begins.
type term struct {
	word  string
	stems []string
}

// A stemmer leaves ошибка and ошибок, or список and списка, with different stems.
var (
	withVowel    = regexp.MustCompile(`^(\p{Cyrillic}{2,})[ое]([кц])$`)
	withoutVowel = regexp.MustCompile(`^(\p{Cyrillic}+[бвгджзлмнпрстфхчшщ])([кц])$`)
)

func newTerm(word, stem string) term {
	return term{word, slices.Compact([]string{
		stem, withVowel.ReplaceAllString(stem, "$1$2"),
		withoutVowel.ReplaceAllString(stem, "${1}о$2"), withoutVowel.ReplaceAllString(stem, "${1}е$2"),
	})}
}

// isPrefix is false for one letter and for a number, which begin too much that is unrelated.
func (t term) isPrefix() bool {
	return utf8.RuneCountInString(t.word) > 1 && strings.ContainsFunc(t.word, unicode.IsLetter)
}

// matches is the index's answer as near as it can be had without a stemmer, for snippets.
func (t term) matches(word string) bool {
	return word == t.word || (t.isPrefix() && (strings.HasPrefix(word, t.word) || slices.ContainsFunc(t.stems, func(stem string) bool {
		return strings.HasPrefix(word, strings.TrimSuffix(stem, "i")) // study and studies are both studi
	})))
}

// tsquery requires every term in a place, with # for the shelf. Words hold no quotes, so they need no escaping.
func tsquery(terms []term, place string, prefixes bool) string {
	var all []string
	for _, t := range terms {
		choices := anyOf(place, append([]string{t.word}, t.stems...))
		if prefixes && t.isPrefix() {
			choices = "(" + choices + " | '#" + place + t.word + "':*)"
		}
		all = append(all, choices)
	}
	return strings.Join(all, " & ")
}

func anyOf(place string, values []string) string {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	return "('#" + place + strings.Join(values, "' | '#"+place) + "')"
}
