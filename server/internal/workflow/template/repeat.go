package template

import (
	"fmt"
	"strings"
)

// maxRepeats bounds what the YAML scanner reads again for each repeat: a run of <, a run of blank lines, and a line with tabs.
const maxRepeats = 100

// checkRepeats refuses, before it is scanned, a source whose cost would grow with the square of its size.
func checkRepeats(source string) error {
	angles, blank := strings.Repeat("<", maxRepeats+1), 0
	for i, line := range strings.Split(strings.ReplaceAll(source, "\r", "\n"), "\n") {
		if blank++; strings.TrimSpace(line) != "" {
			blank = 0
		}
		switch {
		case blank > maxRepeats:
			return Problem{i + 1, fmt.Sprintf("at most %d blank lines may follow one another", maxRepeats)}
		case strings.Contains(line, angles):
			return Problem{i + 1, fmt.Sprintf("at most %d of the character < may follow one another", maxRepeats)}
		case strings.Count(line, "\t") > maxRepeats:
			return Problem{i + 1, fmt.Sprintf("a line holds at most %d tabs", maxRepeats)}
		}
	}
	return nil
}
