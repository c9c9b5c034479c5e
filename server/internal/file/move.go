package file

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
)

// move returns the file, or the first of a folder's.
func move(ctx context.Context, tx *call.Tx, in api.FileMoveInput) (api.File, error) {
	project, from, err := locate(tx, in.Project, strings.TrimSuffix(in.Path, "/"))
	if err != nil {
		return api.File{}, err
	}
	to, err := cleanPath("to", strings.TrimSuffix(in.To, "/"))
	if err != nil {
		return api.File{}, err
	}
	files, err := selected(ctx, tx, project, from, true)
	if err != nil {
		return api.File{}, err
	}
	if strings.HasPrefix(to+"/", from+"/") {
		return api.File{}, api.Invalid("to", "must lie outside %s", from)
	}
	for i, file := range files {
		if files[i], err = rename(ctx, tx, file, to+strings.TrimPrefix(file.Path, from)); err != nil {
			return api.File{}, err
		}
	}
	return files[0], nil
}

func rename(ctx context.Context, tx *call.Tx, file api.File, to string) (api.File, error) {
	if _, err := cleanPath("to", to); err != nil {
		return file, err
	}
	if taken, err := current(ctx, tx, file.Project, to); err != nil {
		return file, err
	} else if taken.ID != "" {
		return file, api.Errorf(api.CodeConflict, "%s exists; delete it first, or choose another name", to)
	}
	if err := withdraw(ctx, tx, file); err != nil {
		return file, err
	}
	moved := file
	moved.Path = to
	err := checkFree(ctx, tx, file.Project, to)
	if err == nil && api.IsNote(to) {
		err = checkNote(ctx, tx, moved)
	}
	if err != nil {
		return file, err
	}
	q := filedb.New(tx)
	earlier, err := q.FileLastVersion(ctx, file.Project, to)
	if err == nil {
		err = q.FileRename(ctx, filedb.FileRenameParams{Project: file.Project, Path: file.Path, NewPath: to, Earlier: earlier})
	}
	if err != nil {
		return file, err
	}
	moved.Version += earlier
	announce(tx, moved, "", false)
	return moved, q.FilePublish(ctx, []string{moved.ID}, []int{moved.Version})
}

// remove returns the file, or the first of a folder's.
func remove(ctx context.Context, tx *call.Tx, in api.FileDeleteInput) (api.File, error) {
	name, folder := strings.CutSuffix(in.Path, "/")
	project, path, err := locate(tx, in.Project, name)
	if err != nil {
		return api.File{}, err
	}
	task, err := taskToWrite(ctx, tx, project, "")
	if err != nil {
		return api.File{}, err
	}
	if draft, err := filedb.New(tx).DraftGet(ctx, task, path); err == nil {
		announce(tx, api.File(draft.File), task, true)
		return api.File(draft.File), filedb.New(tx).DraftDrop(ctx, task, path)
	} else if !store.Missing(err) {
		return api.File{}, err
	}
	if !tx.Actor.Person() && (folder || !api.IsNote(path)) {
		return api.File{}, api.Errorf(api.CodeForbidden, "an agent deletes only its own draft or one note; ask a person")
	}
	files, err := selected(ctx, tx, project, path, folder)
	if err != nil {
		return api.File{}, err
	}
	for _, file := range files {
		if err := withdraw(ctx, tx, file); err != nil {
			return api.File{}, err
		}
	}
	return files[0], nil
}

// selected is the file at a path or, if folders are allowed, the files in that folder. It is never empty.
func selected(ctx context.Context, tx *call.Tx, project, path string, orFolder bool) (files []api.File, err error) {
	file, err := current(ctx, tx, project, path)
	if err != nil || file.ID != "" {
		return []api.File{file}, err
	}
	if orFolder {
		files, err = inFolder(ctx, tx, project, path+"/")
	}
	if err == nil && len(files) == 0 {
		err = noFile(project, path)
	}
	return files, err
}

func withdraw(ctx context.Context, tx *call.Tx, file api.File) error {
	announce(tx, file, "", true)
	return filedb.New(tx).FileRemove(ctx, file.Project, file.Path)
}
