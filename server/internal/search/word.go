package search

import (
	"iter"
	"strings"
	"unicode"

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
