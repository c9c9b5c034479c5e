// Package skill reads the SKILL.md files in which people describe one kind of work.
package skill

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

const (
	// Folder holds a folder for each skill.
	Folder = "skills/"
	// MaxDescription is the format's own limit, in bytes here.
	MaxDescription = 1024
	// maxHeader keeps the parser's work small.
	maxHeader = 16 << 10
)

// ErrNotText is for a file that the tracker does not take for text.
var ErrNotText = errors.New("it is not UTF-8 text; save it as UTF-8")

var (
	main   = regexp.MustCompile(`^` + Folder + `[^/]+/(?i:SKILL\.md)$`)
	header = regexp.MustCompile(`(?s)^---[ \t]*\n(?:(.*?)\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	// entry is the description with the indented lines that continue it.
	entry  = regexp.MustCompile(`(?m)^(?i:description)[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)`)
	breaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Is reports whether a path is a skill's main file.
func Is(path string) bool { return main.MatchString(path) }

// Within reports whether a path lies in a skill's folder.
func Within(path string) bool { return strings.HasPrefix(path, Folder) && strings.Count(path, "/") > 1 }

// Description returns the description in a skill's header or, without one, its first paragraph.
func Description(text string) (string, error) {
	text = strings.TrimSpace(breaks.Replace(strings.TrimPrefix(text, "\ufeff")))
	if match := header.FindStringSubmatch(text); match != nil {
		if found := entry.FindStringSubmatch(match[1]); found != nil {
			if description, err := scalar(strings.TrimSpace(found[1])); description != "" || err != nil {
				return description, err
			}
		}
		text = text[len(match[0]):]
	} else if strings.HasPrefix(text, "---") {
		return "", errors.New("its header has no closing --- line")
	}
	var paragraph []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			paragraph = append(paragraph, line)
		} else if len(paragraph) > 0 {
			break
		}
	}
	if len(paragraph) == 0 {
		return "", errors.New("it has no description in its header, and no text")
	}
	return strings.Join(paragraph, " "), nil
}

// scalar reads a quoted or a block value as YAML. Any other is taken as it is
// written, since people put colons and # into sentences, which YAML would refuse or cut.
func scalar(value string) (string, error) {
	quoted := len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[0] == value[len(value)-1]
	if quoted || strings.HasPrefix(value, "|") || strings.HasPrefix(value, ">") {
		var parsed struct{ Description string }
		if len(value) > maxHeader || yaml.Unmarshal([]byte("description: "+value+"\n"), &parsed) != nil {
			return "", errors.New("its description is not valid YAML; write it on one line, without quotes")
		}
		value = parsed.Description
	}
	return strings.Join(strings.Fields(value), " "), nil
}
