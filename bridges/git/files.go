package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/server/forge"
)

var _ forge.Comparer = (*repository)(nil)

// compare starts a command that compares trees. A repository's .gitmodules could otherwise hide a submodule's link.
func compare(options ...string) []string {
	return append([]string{"diff-tree", "-r", "--ignore-submodules=none", "--no-ext-diff", "--no-textconv"}, options...)
}

// noMode is the mode of a file that a commit lacks.
const noMode = "000000"

// entry is one record of git's raw format. Its paths are git's own bytes.
type entry struct {
	// modes and objects have one element for each parent, and then the new one.
	modes, objects []string
	// from is set for a file that was renamed.
	path, from string
}

func (e entry) mode() string   { return e.modes[len(e.modes)-1] }
func (e entry) object() string { return e.objects[len(e.objects)-1] }

// entries reads the records that the output of --raw -z begins with, and returns the fields after them.
func entries(out string) (found []entry, rest []string) {
	rest = names(out)
	for len(rest) > 1 && strings.HasPrefix(rest[0], ":") {
		words := strings.Fields(strings.TrimLeft(rest[0], ":"))
		sides := len(words) / 2
		e := entry{modes: words[:sides], objects: words[sides : 2*sides], path: rest[1]}
		if rest = rest[2:]; strings.HasPrefix(words[2*sides], "R") {
			e.from, e.path, rest = e.path, rest[0], rest[1:]
		}
		found = append(found, e)
	}
	return found, rest
}

func (r *repository) Files(ctx context.Context, from, to string) ([]forge.File, error) {
	out, err := r.git(ctx, compare("--raw", "--numstat", "-z", "--find-renames", "--end-of-options", from, to, "--")...)
	if err != nil {
		return nil, err
	}
	changed, counts := entries(out)
	files := make([]forge.File, len(changed))
	for i, e := range changed {
		if len(counts) == 0 {
			return nil, fmt.Errorf("git diff-tree: no lines were counted in %q", e.path)
		}
		files[i] = fileOf(e, counts[0])
		if counts = counts[1:]; e.from != "" {
			counts = counts[2:] // its two names
		}
	}
	slices.SortFunc(files, func(a, b forge.File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

func fileOf(e entry, counts string) forge.File {
	file := api.DiffFile{Path: patch.Name(e.path), Status: api.FileModified, From: patch.Name(e.from)}
	switch {
	case e.from != "":
		file.Status = api.FileRenamed
	case e.modes[0] == noMode:
		file.Status = api.FileAdded
	case e.mode() == noMode:
		file.Status = api.FileDeleted
	}
	if file.Status != api.FileDeleted && e.modes[0] != e.mode() && (file.Status != api.FileAdded || e.mode() != patch.PlainMode) {
		file.Mode = e.mode()
	}
	numbers := strings.SplitN(counts, "\t", 3)
	if file.Binary = numbers[0] == "-"; !file.Binary {
		file.Added, _ = strconv.Atoi(numbers[0])
		file.Deleted, _ = strconv.Atoi(numbers[1])
	}
	return forge.File{DiffFile: file, Contents: strings.Join(e.objects, " ")}
}
