package access

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// separators join the simple commands of a line.
	separators = regexp.MustCompile(`&&|\|\||[;|\n]`)
	// active is whatever lets a simple command run another, or write a file.
	active = regexp.MustCompile("[&<>`$(){}\\\\\r]")
	// boundaries are all the places at which another command may begin.
	boundaries = regexp.MustCompile("[;|&\n<>`(){}]")
	unquoter   = strings.NewReplacer("\\\n", "", `\`, "", `$'`, "", `'`, "", `"`, "")
)

// allowed reports whether every simple command of line matches a pattern.
// Quotes are not honoured, so a doubt can only fail the match.
func allowed(patterns []string, line string) bool {
	for _, command := range separators.Split(strings.TrimSpace(line), -1) {
		command = strings.TrimSuffix(strings.TrimSpace(command), " 2>&1")
		if command == "" || active.MatchString(command) || !matchAny(patterns, strings.Fields(command)) {
			return false
		}
	}
	return true
}

// denied reports whether a pattern matches from any word of line, so that
// neither an operator, quotes, a path nor a wrapper such as sudo or sh -c hides it.
func denied(patterns []string, line string) bool {
	if len(patterns) == 0 {
		return false
	}
	// A backslash before a line's end joins the next line, unless it is escaped or in a comment, so both are read.
	apart := unquoter.Replace(strings.ReplaceAll(line, "\n", " \n"))
	line = unquoter.Replace(line)
	// The whole line too, for a pattern that spans an operator.
	for _, command := range slices.Concat(boundaries.Split(line, -1), boundaries.Split(apart, -1), []string{line}) {
		words := strings.Fields(command)
		for i, word := range words {
			if matchAny(patterns, words[i:]) {
				return true
			}
			words[i] = path.Base(word)
			if matchAny(patterns, words[i:]) {
				return true
			}
		}
	}
	return false
}

// matchAny matches a pattern to the whole command. A final " *" also matches no arguments.
func matchAny(patterns, words []string) bool {
	command := strings.Join(words, " ")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.Join(strings.Fields(pattern), " ")
		return glob(pattern, command) || glob(strings.TrimSuffix(pattern, " *"), command)
	})
}

// glob is path.Match with a star that crosses slashes, and no other special character.
func glob(pattern, text string) bool {
	plain := strings.NewReplacer("/", "\x00", `\`, `\\`, "?", `\?`, "[", `\[`)
	ok, _ := path.Match(plain.Replace(pattern), strings.ReplaceAll(text, "/", "\x00"))
	return ok
}
