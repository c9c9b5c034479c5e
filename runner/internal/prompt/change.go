package prompt

import (
	"fmt"
	"slices"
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

// LastVerdict returns the agent's latest verdict on an earlier revision, if it has given one.
func (b Brief) LastVerdict() *api.Review {
	for _, review := range slices.Backward(b.Task.Reviews) {
		if review.Member == b.Member.Name && review.Revision != b.Task.Revision {
			return &review
		}
	}
	return nil
}

// Change words the whole submission, or returns nil if it has no diff. A returning reviewer gets only its files.
func (b Brief) Change() *Change { return word(b.Diff, b.Rework == nil) }

// SinceVerdict words what a returning reviewer has not seen, or returns nil for any other.
func (b Brief) SinceVerdict() *Change { return word(b.Rework, true) }

func word(d *api.Diff, withDiffs bool) *Change {
	if d == nil {
		return nil
	}
	parts, files := map[string]patch.Part{}, d.Changed()
	for _, part := range patch.Split(d.Diff) {
		if parts[part.Path] = part; d.Files == nil { // an earlier tracker lists none
			files = append(files, part.DiffFile)
		}
	}
	change := &Change{Folded: d.Truncated}
	var diff strings.Builder
	var lines, generated []string
	for _, file := range files {
		part, found := parts[file.Path]
		// Text with a NUL counts as binary, and has lines only when it is asked for alone.
		whole := found && !file.Binary && part.Added == file.Added && part.Deleted == file.Deleted
		switch line := describe(file); {
		case !withDiffs:
			lines = append(lines, line)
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
