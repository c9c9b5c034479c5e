package prompt

import (
	"fmt"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
)

const (
	// maxShownDiff bounds the diffs in a reviewer's prompt, and maxShownFile each file's.
	maxShownDiff = 96_000
	maxShownFile = 48_000
	// maxFileList holds some thousands of files. More would leave a model no room to work.
	maxFileList = 200_000
)

// Change is a submission as a reviewer is shown it. Every file is named, and its diff is there whole or not at all.
type Change struct {
	// Files has a line for each file, with the generated ones last, and Unlisted counts those for which there was no room.
	Files    []string
	Unlisted int
	Diff     string
	// Folded says that some files' diffs are left to be asked for.
	Folded bool
}

// Change words the brief's diff, or returns nil if it has none.
func (b Brief) Change() *Change {
	if b.Diff == nil {
		return nil
	}
	parts, files := map[string]patch.Part{}, b.Diff.Changed()
	for _, part := range patch.Split(b.Diff.Diff) {
		if parts[part.Path] = part; b.Diff.Files == nil { // an earlier tracker lists none
			files = append(files, part.DiffFile)
		}
	}
	change := &Change{Folded: b.Diff.Truncated}
	var diff strings.Builder
	var lines, generated []string
	for _, file := range files {
		part, found := parts[file.Path]
		whole := found && part.Added == file.Added && part.Deleted == file.Deleted
		switch line := describe(file); {
		case file.Generated:
			change.Folded, generated = true, append(generated, line+", generated, not shown")
		case !whole || len(part.Text) > min(maxShownFile, maxShownDiff-diff.Len()):
			change.Folded, lines = true, append(lines, line+", not shown")
		default:
			lines = append(lines, line)
			diff.WriteString(part.Text)
		}
	}
	room := maxFileList
	for _, line := range append(lines, generated...) {
		if room -= len(line); room < 0 {
			change.Unlisted++
		} else {
			change.Files = append(change.Files, line)
		}
	}
	change.Diff = strings.TrimSuffix(diff.String(), "\n")
	return change
}

var modeNames = map[string]string{patch.PlainMode: "now a plain file", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}

// describe quotes names, which may hold line breaks.
func describe(file api.DiffFile) string {
	line := fmt.Sprintf("%q %s", file.Path, file.Status)
	if file.From != "" {
		line += fmt.Sprintf(" from %q", file.From)
	}
	if file.Mode != "" {
		line += ", " + modeNames[file.Mode]
	}
	if file.Binary {
		return line + ", binary"
	}
	return fmt.Sprintf("%s, +%d -%d", line, file.Added, file.Deleted)
}
