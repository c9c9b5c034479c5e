package file

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// Drafts implements review.Documents. A submission covers all of its task's
// drafts, and adopts those of its author's that it names and that have no task yet.
func (*Rules) Drafts(ctx context.Context, tx *call.Tx, t *task.Task, named []api.File) (ids []string, err error) {
	q := filedb.New(tx)
	for _, file := range named {
		loose, err := q.DraftLoose(ctx, file.ID, t.Project, tx.Actor.Name)
		if err == nil {
			err = bind(ctx, tx, filedb.DraftInsertParams{File: file.ID, Task: t.Key, Path: loose.Path, Base: loose.Base})
		}
		if err != nil && !store.Missing(err) {
			return nil, err
		}
	}
	drafts, err := q.DraftList(ctx, t.Key)
	for _, draft := range drafts {
		ids = append(ids, draft.File.ID)
	}
	return ids, err
}

// Conflicts implements review.Documents.
func (*Rules) Conflicts(ctx context.Context, tx *call.Tx, t *task.Task, submitted []api.File) (paths []string, err error) {
	_, paths, err = sortOut(ctx, tx, t, submitted)
	return paths, err
}

// Promote implements review.Documents. A file can be in conflict here only if it
// changed while the revision's commits were merging; the newer version then stays.
func (*Rules) Promote(ctx context.Context, tx *call.Tx, t *task.Task, submitted []api.File) error {
	clean, conflicts, err := sortOut(ctx, tx, t, submitted)
	if err != nil {
		return err
	}
	if paths := strings.Join(conflicts, ", "); paths != "" {
		tx.Notice(t.Project, t.Key, "files_kept", "These files changed during the merge, so this task's versions stay drafts: "+paths,
			map[string]string{"paths": paths})
	}
	for _, file := range clean {
		last, err := filedb.New(tx).FileLastVersion(ctx, file.Project, file.Path)
		if err == nil {
			_, err = publish(ctx, tx, file.ID, last+1, t.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sortOut divides a revision's drafts into those that can become current, and the paths of the others, which it marks.
func sortOut(ctx context.Context, tx *call.Tx, t *task.Task, submitted []api.File) (clean []filedb.File, conflicts []string, err error) {
	q := filedb.New(tx)
	drafts, err := q.DraftList(ctx, t.Key)
	if err != nil {
		return nil, nil, err
	}
	covered, placed := map[string]bool{}, map[string]bool{}
	for _, file := range submitted {
		covered[file.ID] = true
	}
	for _, draft := range drafts {
		if !covered[draft.File.ID] {
			continue
		}
		path := draft.File.Path
		now, err := current(ctx, tx, t.Project, path)
		if err == nil {
			err = checkFree(ctx, tx, t.Project, path)
		}
		switch {
		case err != nil && api.CodeOf(err) != api.CodeConflict:
			return nil, nil, err
		case err == nil && now.ID == draft.Base && !slices.ContainsFunc(folders(path), func(folder string) bool { return placed[folder] }):
			clean, placed[path] = append(clean, draft.File), true
		default:
			conflicts = append(conflicts, path)
			if err := q.DraftConflicted(ctx, draft.File.ID); err != nil {
				return nil, nil, err
			}
		}
	}
	return clean, conflicts, nil
}
