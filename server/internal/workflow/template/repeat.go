package template

import (
	"strings"

	"uix.su/teamboard/internal/words"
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
			return Problem{i + 1, words.New("template.blank_lines", "limit", maxRepeats)}
		case strings.Contains(line, angles):
			return Problem{i + 1, words.New("template.brackets", "limit", maxRepeats)}
		case strings.Count(line, "\t") > maxRepeats:
			return Problem{i + 1, words.New("template.tabs", "limit", maxRepeats)}
		}
	}
	return nil
}
