package transcript

import "strings"

const gap = "\n[... cut ...]\n"

// Clip shortens text to at most limit bytes by cutting out its middle, since
// output tends to begin with what ran and to end with why it failed.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	keep := max(limit-len(gap), 0)
	return strings.ToValidUTF8(text[:keep/4]+gap+text[len(text)-(keep-keep/4):], "")
}
