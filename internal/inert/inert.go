// Package inert keeps a forge from acting on words that the tracker or a runner passes on to it.
// A result that says "fixes #1" would close that issue, "@name" would notify whoever has the name there,
// and "[skip ci]" would keep the commit from being tested and deployed.
package inert

import (
	"regexp"
	"strings"
)

// gap is a zero-width space. The words read the same with it, and no forge knows them.
const gap = "\u200b"

// Each pattern's group ends where the gap goes. A match without one is left as it is.
var patterns = []*regexp.Regexp{
	// An address, of a page or of mail, mentions nobody. Markdown reads the entities as @.
	regexp.MustCompile(`(?i)https?://[\w.:/@%~+=&?#-]+|[a-z0-9]@|(@|&#0*64;|&#x0*40;|&commat;)[a-z0-9]`),
	regexp.MustCompile(`(?i)(?:\b|_)(clo|fi|re)(?:se[sd]?|x(?:e[sd])?|solve[sd]?|open(?:s|ed)?)[\s:*_\[(<]*` +
		`(?:(?:[\w.-]+/[\w.-]+)?[#!]|gh-|https?://\S+/(?:issues|pulls?)/)[0-9]`),
	regexp.MustCompile(`(?i)(\[)(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]|(skip)-checks: *true`),
}

// Text is for a title or a commit's message.
func Text(text string) string {
	return Outside(text, func(int) bool { return false })
}

// Outside leaves alone the places, counted in bytes, that are code. A forge finds no orders there, and people copy it.
func Outside(text string, isCode func(at int) bool) string {
	gaps := map[int]bool{}
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			for end := 3; end < len(match); end += 2 {
				if at := match[end]; at >= 0 && !isCode(at) {
					gaps[at] = true
				}
			}
		}
	}
	var out strings.Builder
	for at := range len(text) {
		if gaps[at] {
			out.WriteString(gap)
		}
		out.WriteByte(text[at])
	}
	return out.String()
}
