// Package contexts matches the names of CI contexts against the patterns of a policy's ci_optional.
// In a pattern * stands for any text, \* for a star and \\ for a backslash. Everything else stands for itself.
package contexts

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/internal/words"
)

const (
	maxPatterns = 200
	maxPattern  = 1000
	// maxName leaves room for every character to be escaped.
	maxName = maxPattern / 2
	// wildcard stands for a pattern's * where that pattern is itself matched. No name or pattern holds it.
	wildcard = "\x00"
)

// Name is a context as the tracker shows and matches it: one line of a bounded length.
func Name(context string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	name := strings.TrimSpace(fmt.Sprintf("%.*s", maxName, strings.Join(strings.FieldsFunc(context, blank), " ")))
	if name == "" {
		return "default" // as forges call a status that was posted without one
	}
	return name
}

// Exactly returns the pattern that matches one name and no other.
func Exactly(name string) string { return strings.NewReplacer(`\`, `\\`, `*`, `\*`).Replace(name) }

// Patterns checks what a person has typed, and drops repeats.
func Patterns(typed []string) ([]string, error) {
	clean := make([]string, 0, len(typed))
	for _, pattern := range typed {
		pattern = strings.Join(strings.Fields(pattern), " ")
		if !slices.Contains(clean, pattern) {
			clean = append(clean, pattern)
		}
		if pattern == "" || utf8.RuneCountInString(pattern) > maxPattern || strings.ContainsFunc(pattern, unicode.IsControl) || len(clean) > maxPatterns {
			return nil, words.Invalid("policy.ci_optional", "ci.bad_patterns", "patterns", maxPatterns, "length", maxPattern)
		}
	}
	return clean, nil
}

// Match reports whether any of the patterns matches a whole name.
func Match(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

// Common returns patterns that match only what both lists do. That is a itself if b matches all that a does.
func Common(a, b []string) []string {
	if len(beyond(a, b)) == 0 {
		return a
	}
	return Join(within(a, b), within(b, a))
}

// Join returns patterns that match what either list does.
func Join(a, b []string) []string { return append(slices.Clip(a), beyond(b, a)...) }

func within(patterns, others []string) []string {
	return slices.DeleteFunc(append([]string{}, patterns...), func(pattern string) bool { return !covered(pattern, others) })
}

func beyond(patterns, others []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return covered(pattern, others) })
}

func covered(pattern string, by []string) bool { return Match(by, marked.Replace(pattern)) }

var marked = strings.NewReplacer(`\\`, `\`, `\*`, `*`, `*`, wildcard)

func matches(pattern, name string) bool {
	parts := strings.Split(marked.Replace(pattern), wildcard)
	rest, found := strings.CutPrefix(name, parts[0])
	if !found || len(parts) == 1 {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
