package richtext

import (
	"regexp"
	"strings"
)

// The parser's cost grows with the square of most of these. They keep one message from stalling a bridge.
const (
	maxDelimiters = 4000
	maxBackticks  = 10_000
	maxLines      = 10_000
	// maxMarkerColumn is how far into its line a quote or a list item may begin, which bounds their nesting.
	maxMarkerColumn = 64
	// maxLinkScan bounds the bytes that links search for their closing brackets, each to the end of its line.
	maxLinkScan = 10_000_000
)

// markers matches the beginning of a line, up to the last mark of a quote or a list item.
var markers = regexp.MustCompile(`^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)))+`)

// affordable reports whether source can be parsed at a cost in proportion to its length.
func affordable(source string) bool {
	delimiters := 0
	for _, delimiter := range []string{"*", "_", "~", "[", ">"} {
		delimiters += strings.Count(source, delimiter)
	}
	if delimiters > maxDelimiters || strings.Count(source, "`") > maxBackticks || strings.Count(source, "\n") > maxLines {
		return false
	}
	longest := 0
	for line := range strings.SplitSeq(source, "\n") {
		longest = max(longest, len(line))
		prefix := markers.FindString(line)
		isRule := strings.Trim(line, "- ") == "" && strings.Count(line, "-") >= 3
		if len(prefix)+3*strings.Count(prefix, "\t") > maxMarkerColumn && !isRule {
			return false
		}
	}
	return strings.Count(source, "](")*longest <= maxLinkScan
}
