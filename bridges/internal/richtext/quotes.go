package richtext

import (
	"regexp"
	"strings"
)

var (
	// quotedLine allows for a quotation in a list.
	quotedLine = regexp.MustCompile(`^\s*(?:(?:[-+*]|\d+[.)])\s+)*>`)
	// code is what the tracker leaves out when it looks for mentions.
	code = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`")
)

// OnlyQuotes reports a Markdown text that has no line outside a quotation.
func OnlyQuotes(markdown string) bool {
	for line := range strings.Lines(markdown) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '>' {
			return false
		}
	}
	return true
}

// MuteQuotes does what Quoted does to the quotations that are typed into a Markdown text, and leaves code as it is.
// With lazy, a quotation goes on until an empty line.
func MuteQuotes(markdown string, lazy bool) string {
	if !strings.Contains(markdown, ">") || !strings.Contains(markdown, "@") {
		return markdown
	}
	prose := code.ReplaceAllStringFunc(markdown, func(span string) string { return strings.Repeat("`", len(span)) })
	var out strings.Builder
	start, done, quoted := 0, 0, false
	for line := range strings.Lines(markdown) {
		if quoted = quotedLine.MatchString(line) || lazy && quoted && strings.TrimSpace(line) != ""; quoted {
			for _, at := range handleSign.FindAllStringSubmatchIndex(prose[start:start+len(line)], -1) {
				name := start + at[4]
				out.WriteString(markdown[done:name] + "\u2060")
				done = name
			}
		}
		start += len(line)
	}
	return out.String() + markdown[done:]
}
