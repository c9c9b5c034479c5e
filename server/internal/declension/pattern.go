package declension

import (
	"regexp"
	"strings"
)

// patternWords bounds the words of a pattern that are declined, and so the cost of compiling it.
const patternWords = 5

var russianWord = regexp.MustCompile(`[а-я]{3,}`)

// Pattern returns a regular expression of PostgreSQL that finds a text as it is, or with its nouns in other forms.
// It is for texts with е for ё, with case ignored. The result is false if the text has no Russian word.
func Pattern(text string) (string, bool) {
	declinedWords := 0
	pattern := russianWord.ReplaceAllStringFunc(regexp.QuoteMeta(strings.ReplaceAll(strings.ToLower(text), "ё", "е")), func(word string) string {
		if declinedWords++; declinedWords > patternWords {
			return word
		}
		return `(?:` + word + `|\m(?:` + strings.Join(Forms(word), "|") + `)\M)`
	})
	return pattern, declinedWords > 0
}
