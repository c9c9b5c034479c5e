// Package shellword writes text so that a POSIX shell reads it as one word.
package shellword

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w@+:,./-]+$`)

// Quote leaves alone what needs no quotes, since people read these lines too.
func Quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
