package file

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/task"
)

// maxDiffBytes bounds a diff, and each file that is compared for it.
const maxDiffBytes = 1 << 20

// maxDiffLines bounds each file too, since a line costs the comparison hundreds of bytes however short it is.
const maxDiffLines = 100_000

// change is a submitted file and the one that it replaces, which is zero for a new file.
type change struct{ old, new api.File }

// Diff serves mr.diff for a revision that has no commits.
func (r *Rules) Diff(ctx context.Context, c *call.Call, in api.MRDiffInput) (diff api.Diff, err error) {
	var changes []change
	err = c.Read(ctx, func(tx *call.Tx) error {
		t, err := task.Open(tx).Find(ctx, in.Task)
		if err != nil {
			return err
		}
		diff.Revision = t.Revision
		changes, err = changesOf(ctx, tx, t.Key)
		if err == nil && len(changes) == 0 {
			return words.Refuse(api.CodeNotFound, "file.nothing_submitted", "task", t.Key)
		}
		return err
	})
	if err != nil {
		return diff, err
	}
	if in.Since != "" {
		return diff, words.Invalid("since", "file.since_needs_request")
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.new.Path, b.new.Path) })
	var text strings.Builder
	files := []api.DiffFile{}
	for _, change := range changes {
		part, whole, err := r.compare(ctx, change)
		if err != nil {
			return diff, err
		}
		if part == "" {
			continue
		}
		file := patch.Split(part)[0].DiffFile
		file.Path = change.new.Path
		if files = append(files, file); in.Path != "" && in.Path != file.Path {
			continue
		}
		// A file that does not fit is left out, unless it was asked for or nothing else is there to show.
		kept, cut := patch.Beginning(part, maxDiffBytes-text.Len())
		if in.Path != "" {
			kept, cut = part, false
		}
		if diff.Truncated = diff.Truncated || cut || !whole; !cut || len(changes) == 1 {
			text.WriteString(kept)
		}
	}
	diff.Diff, diff.Files = text.String(), &files
	return diff, nil
}

func changesOf(ctx context.Context, tx *call.Tx, key string) ([]change, error) {
	drafts, err := filedb.New(tx).DraftsSubmitted(ctx, key)
	changes := make([]change, len(drafts))
	for i := 0; i < len(drafts) && err == nil; i++ {
		if changes[i].new = api.File(drafts[i].File); drafts[i].Base != "" {
			changes[i].old, err = find(ctx, tx, address{id: drafts[i].Base})
		}
	}
	return changes, err
}

// compare writes one file's change as git would. whole is false for text too long to compare.
func (r *Rules) compare(ctx context.Context, c change) (part string, whole bool, err error) {
	from, to := "a/"+c.new.Path, "b/"+c.new.Path
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	if c.old.ID == "" {
		header, from = header+"new file mode 100644\n", "/dev/null"
	}
	text := IsText(c.new.ContentType) && (c.old.ID == "" || IsText(c.old.ContentType))
	uncompared := header + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	switch {
	case c.old.SHA256 == c.new.SHA256:
		return "", true, nil
	case !text || max(c.old.Size, c.new.Size) > maxDiffBytes:
		return uncompared, !text, nil
	}
	before, _, err := r.Text(ctx, c.old, 0, maxDiffBytes)
	if err != nil {
		return "", false, err
	}
	after, _, err := r.Text(ctx, c.new, 0, maxDiffBytes)
	if max(strings.Count(before, "\n"), strings.Count(after, "\n")) > maxDiffLines {
		return uncompared, false, err
	}
	return header + udiff.Unified(from, to, before, after), true, err
}
