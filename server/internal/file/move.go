package file

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
	files, err := selected(ctx, tx, project, from, true)
	if err != nil {
		return api.File{}, err
	}
	to, err := cleanPath("to", destination(from, in.To, files[0].Path == from))
	if err != nil {
		return api.File{}, err
	}
	if strings.HasPrefix(to+"/", from+"/") {
		return api.File{}, words.Invalid("to", "file.into_itself", "path", from)
	}
	paths := make([]string, len(files))
	for i, file := range files {
		if paths[i], err = cleanPath("to", to+strings.TrimPrefix(file.Path, from)); err != nil {
			return api.File{}, err
		}
	}
	if err := withdraw(ctx, tx, files); err != nil {
		return api.File{}, err
	}
	if err := checkVacant(ctx, tx, project, paths); err != nil {
		return api.File{}, err
	}
	if err := rename(ctx, tx, files, paths); err != nil {
		return api.File{}, err
	}
	for _, file := range files {
		// The limit on notes ends this loop of queries early.
		if api.IsNote(file.Path) {
			if err := checkNote(ctx, tx, file); err != nil {
				return api.File{}, err
			}
		}
		announce(tx, file, "", false)
	}
	return files[0], nil
}

// destination reads a final slash as a folder to put a file in. For a folder, that is only its new name.
func destination(from, to string, isFile bool) string {
	name := from[strings.LastIndex(from, "/")+1:]
	switch folder, intoFolder := strings.CutSuffix(to, "/"); {
	case to == "/":
		return name
	case intoFolder && isFile:
		return to + name
	default:
		return folder
	}
}

// checkVacant is checkFree for paths that may not replace a file either.
func checkVacant(ctx context.Context, tx *call.Tx, project string, paths []string) error {
	found, err := filedb.New(tx).FilesInTheWay(ctx, paths, project)
	switch {
	case store.Missing(err):
		return nil
	case err != nil:
		return err
	case found.Path == found.Wanted:
		return words.Refuse(api.CodeConflict, "file.exists", "path", found.Path)
	}
	return fileAndFolder(found.Wanted, found.Path)
}

// rename puts withdrawn files back at new paths, with all their versions, and changes files to match.
func rename(ctx context.Context, tx *call.Tx, files []api.File, paths []string) error {
	q := filedb.New(tx)
	moved, err := q.VersionsMove(ctx, files[0].Project, pathsOf(files), paths)
	if err != nil {
		return err
	}
	renumbered, err := q.VersionsRenumber(ctx, moved)
	if err != nil {
		return err
	}
	numbers := map[string]int{}
	for _, row := range renumbered {
		numbers[row.ID] = row.Version
	}
	ids, versions := make([]string, len(files)), make([]int, len(files))
	for i, file := range files {
		ids[i], versions[i] = file.ID, numbers[file.ID]
		files[i].Path, files[i].Version = paths[i], versions[i]
	}
	return q.FilePublish(ctx, ids, versions)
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
		return api.File{}, words.Refuse(api.CodeForbidden, "file.agent_deletes")
	}
	files, err := selected(ctx, tx, project, path, folder)
	if err != nil {
		return api.File{}, err
	}
	return files[0], withdraw(ctx, tx, files)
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

// withdraw takes files of one project out of its tree.
func withdraw(ctx context.Context, tx *call.Tx, files []api.File) error {
	for _, file := range files {
		announce(tx, file, "", true)
	}
	return filedb.New(tx).FilesRemove(ctx, files[0].Project, pathsOf(files))
}

func pathsOf(files []api.File) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
