package gitrepo

import "strings"

// Change is a path that a commit adds or edits.
type Change struct {
	Path string
	// ID is the new blob or, for a link, the submodule's commit.
	ID string
	// Earlier holds what the parents have at the path, and is empty for a new one.
	Earlier []string
	// Link says that the path is a submodule.
	Link bool
}

// Changes reads what `git diff-tree -r -z --raw --no-commit-id` prints, also with -c. It passes over deletions.
func Changes(raw string) (changes []Change) {
	records := strings.Split(raw, "\x00")
	for i := 0; i+1 < len(records); i += 2 {
		// A mode for each parent and for the result, an id for each likewise, and a status.
		fields := strings.Fields(strings.TrimLeft(records[i], ":"))
		sides := len(fields) / 2
		if sides < 2 || fields[sides-1] == absent {
			continue
		}
		change := Change{Path: records[i+1], ID: fields[2*sides-1], Link: fields[sides-1] == link}
		for parent, mode := range fields[:sides-1] {
			if mode != absent && (mode == link) == change.Link {
				change.Earlier = append(change.Earlier, fields[sides+parent])
			}
		}
		changes = append(changes, change)
	}
	return changes
}

const (
	absent = "000000"
	link   = "160000"
)
