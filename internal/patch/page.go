package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
)

// pageFiles is how many files a model is shown at once.
const pageFiles = 100

// OffsetField is the argument by which the tool mr_diff pages its files. The operation has none, and always lists them all.
const OffsetField = "offset"

// Page is a diff with only some of its files.
type Page struct {
	api.Diff
	// FileCount is left out if the page has every file.
	FileCount  int `json:"file_count,omitempty"`
	NextOffset int `json:"next_offset,omitempty"`
}

// PageOf returns the files that a tool's arguments ask for, with their diffs. Generated files come last, so that they hide no other.
func PageOf(diff api.Diff, args map[string]any) (_ Page, err error) {
	offset, all := 0, diff.Changed()
	if given := args[OffsetField]; given != nil {
		if offset, err = strconv.Atoi(fmt.Sprint(given)); err != nil || offset < 0 {
			return Page{}, api.Invalid(OffsetField, "must be a whole number, from 0")
		}
	}
	if path, _ := args["path"].(string); path != "" || len(all) <= pageFiles && offset == 0 {
		return Page{Diff: diff}, nil
	}
	all = slices.Concat(
		slices.DeleteFunc(slices.Clone(all), func(file api.DiffFile) bool { return file.Generated }),
		slices.DeleteFunc(slices.Clone(all), func(file api.DiffFile) bool { return !file.Generated }))
	rest := all[min(offset, len(all)):]
	files := rest[:min(pageFiles, len(rest))]
	var text strings.Builder
	for _, part := range Split(diff.Diff) {
		if slices.ContainsFunc(files, func(file api.DiffFile) bool { return file.Path == part.Path }) {
			text.WriteString(part.Text)
		}
	}
	page := Page{Diff: diff, FileCount: len(all)}
	page.Files, page.Diff.Diff, page.Truncated = &files, text.String(), true
	if len(files) < len(rest) {
		page.NextOffset = offset + len(files)
	}
	return page, nil
}
