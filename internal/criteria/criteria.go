// Package criteria splits a task's acceptance criteria, so that the tracker and a runner number them alike.
package criteria

import (
	"regexp"
	"strings"
)

// Most is how many a text is split into. The last one takes all that is left.
const Most = 100

var listMarker = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?`)

// Split makes one criterion of each paragraph, and of each item of an outermost list. A heading,
// or a line that ends with a colon, only introduces the list that follows it.
func Split(text string) (all []string) {
	var current strings.Builder
	end := func(beforeItem bool) {
		done := strings.TrimSpace(current.String())
		introduces := beforeItem && !strings.Contains(done, "\n") && (strings.HasPrefix(done, "#") || strings.HasSuffix(done, ":"))
		if current.Reset(); done != "" && !introduces {
			all = append(all, done)
		}
	}
	afterBlank, inItem, fenced := false, false, false
	for line := range strings.Lines(text) {
		marker, blank := listMarker.FindString(line), strings.TrimSpace(line) == ""
		starts := marker != "" || (afterBlank && !blank && !strings.ContainsAny(line[:1], " \t`"))
		if starts && !fenced && len(all) < Most-1 {
			end(marker != "" && !inItem)
			line, inItem = line[len(marker):], marker != ""
		}
		current.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		afterBlank, fenced = blank, fenced != strings.HasPrefix(line, "```")
	}
	end(false)
	return all
}
