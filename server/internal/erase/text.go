package erase

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/api"
)

// Anything shorter than these, in characters, is too likely to be somebody else's own words.
const (
	minText = 8
	minLine = 20
	minKey  = 12
)

// maxWhole is the length in bytes up to which a text is also looked for as a whole, which finds one that has only short lines.
const maxWhole = 4096

var (
	keyPattern     = regexp.MustCompile(`[A-Za-z0-9_+-]+`)
	idPattern      = regexp.MustCompile(`^(ask|file|run)_[a-z0-9]{20}$`)
	settingPattern = regexp.MustCompile(`^\s*(?:export\s+)?[\w.-]+\s*[=:]\s*\S+\s*$`)
	quotePattern   = regexp.MustCompile(`(?m)^([ \t]*(?:>[ \t]*)+)(.*)$`)
)

// erasedText recognises the words that are being erased: the whole of a text, a long
// line of it, a line that sets a name to a value, or a long word of letters and digits, as a key is.
type erasedText struct {
	whole string
	// telling leaves out a short text such as "npm test", which anybody might write.
	pieces, telling *strings.Replacer
	isEmpty         bool
}

// newErasedText leaves out the pieces that also stand in kept, which is not being erased.
func newErasedText(kept string, texts ...string) *erasedText {
	var pieces, telling []string
	add := func(piece string, least int) {
		if piece = strings.TrimSpace(piece); utf8.RuneCountInString(piece) >= least && !strings.Contains(kept, piece) {
			// A tool's input and output are often JSON.
			escaped, _ := json.Marshal(piece) // a string always marshals
			pieces = append(pieces, piece, string(escaped[1:len(escaped)-1]))
			if least > minText {
				telling = append(telling, pieces[len(pieces)-2:]...)
			}
		}
	}
	for _, text := range texts {
		if len(text) <= maxWhole {
			add(text, minText)
		}
		for line := range strings.Lines(text) {
			if settingPattern.MatchString(line) {
				add(line, minText)
			}
			if strings.ContainsFunc(line, unicode.IsLetter) { // not a rule or a table's frame
				add(line, minLine)
			}
		}
		for _, word := range keyPattern.FindAllString(text, -1) {
			if strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsFunc(word, unicode.IsDigit) && !idPattern.MatchString(word) {
				add(word, minKey)
			}
		}
	}
	return &erasedText{whole: strings.Join(texts, "\n"), pieces: eliding(pieces), telling: eliding(telling), isEmpty: len(pieces) == 0}
}

// borrowed is for texts that others may well have too, such as a template's. It finds only the telling pieces, and is never sure of them.
func (t *erasedText) borrowed() *erasedText {
	return &erasedText{pieces: t.telling, telling: strings.NewReplacer(), isEmpty: t.isEmpty}
}

func eliding(pieces []string) *strings.Replacer {
	// A Replacer prefers the earlier of two that match at one place.
	slices.SortFunc(pieces, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	// Repeats stay. Given only one pair, a Replacer builds a table in a time that can grow with the square of its length.
	for _, piece := range pieces {
		pairs = append(pairs, piece, api.Elision)
	}
	return strings.NewReplacer(pairs...)
}

func (t *erasedText) foundIn(text string) bool { return t.pieces.Replace(text) != text }

func (t *erasedText) surelyIn(text string) bool { return t.telling.Replace(text) != text }

// strip removes the words from a text that was written in answer to them, so that even a short quotation is one of theirs.
func (t *erasedText) strip(text string) string { return t.pieces.Replace(t.stripQuoted(text, 1)) }

// stripQuotations removes them only from the lines that a text marks as quoted.
func (t *erasedText) stripQuotations(text string) string { return t.stripQuoted(text, minText) }

// stripRecord removes them from a text that may or may not have come from them.
func (t *erasedText) stripRecord(text string) string {
	return t.pieces.Replace(t.stripQuotations(text))
}

// stripWording is stripRecord for the values of a wording, which repeat those of the text beside it.
func (t *erasedText) stripWording(wording api.Wording) api.Wording {
	key, args := wording.Parts()
	changed := false
	for name, value := range args {
		if stripped := t.stripRecord(value); stripped != value && !strings.HasSuffix(name, ":key") {
			args[name], changed = stripped, true
		}
	}
	if !changed {
		return wording
	}
	return api.NewWording(key, args)
}

func (t *erasedText) stripQuoted(text string, least int) string {
	return quotePattern.ReplaceAllStringFunc(text, func(line string) string {
		parts := quotePattern.FindStringSubmatch(line)
		if quoted := strings.TrimSpace(parts[2]); utf8.RuneCountInString(quoted) >= least && strings.Contains(t.whole, quoted) {
			return parts[1] + api.Elision
		}
		return t.pieces.Replace(line)
	})
}
